"""Asks where and how to export tagged copies."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QRadioButton, QSpinBox, QWidget

from photoanno.ui.base.text import tr, trn
from photoanno.ui.base.widgets import button, label, row
from photoanno.ui.dialogs.prompts import Dialog


@dataclass(frozen=True)
class ExportChoice:
    folder: Path
    long_side: int | None = None
    with_private: bool = False
    with_position: bool = False


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, count: int, last: ExportChoice, then: Callable[[ExportChoice], object]) -> None:
        """What could give away a secret starts unticked every time."""
        super().__init__(parent, tr("Export"))
        self.folder = QLineEdit(str(last.folder))
        self.folder.setAccessibleName(tr("Folder"))
        self.full = QRadioButton(tr("Full size, in the original format"))
        self.resized = QRadioButton(tr("JPEG with a long side of"))
        self.side = QSpinBox(minimum=64, maximum=20_000, singleStep=256, suffix=tr(" pixels"))
        self.side.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.side.setValue(last.long_side or 2048)
        self.side.setAccessibleName(tr("Long side"))
        self.private = QCheckBox(tr("Private tags"))
        self.position = QCheckBox(tr("Where the photos were taken"))
        (self.resized if last.long_side else self.full).setChecked(True)
        self.side.setEnabled(self.resized.isChecked())
        self.resized.toggled.connect(self.side.setEnabled)
        confirm = self.add_default(tr("Export"))
        self.add_cancel()
        self.arrange(
            label(trn("Export {n} photo", "Export {n} photos", count), "title"),
            label(tr("The copies carry their tags, ratings and captions. No file is overwritten."), "muted", wrap=True),
            *(4, label(tr("Folder"), "section"), row(self.folder, button(tr("Choose…"), self._choose_folder))),
            *(4, label(tr("Size"), "section"), self.full, row(self.resized, self.side, None)),
            *(4, label(tr("Also include"), "section"), self.private, self.position),
            width=500,
        )
        self.folder.textChanged.connect(lambda: confirm.setEnabled(self._folder().is_absolute()))
        self.accepted.connect(lambda: then(self._choice()))

    def _folder(self) -> Path:
        return Path(os.path.expanduser(self.folder.text().strip()))

    def _choice(self) -> ExportChoice:
        side = self.side.value() if self.resized.isChecked() else None
        return ExportChoice(self._folder(), side, self.private.isChecked(), self.position.isChecked())

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, tr("Export To"), self.folder.text()):
            self.folder.setText(chosen)
