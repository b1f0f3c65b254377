"""What a view says when it has nothing to show."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from photoanno.ui.base import theme
from photoanno.ui.base.icons import draw_icon, fill_rounded, outline_rounded
from photoanno.ui.base.text import tr
from photoanno.ui.base.widgets import Surface, button, column, label, row
from photoanno.ui.browser.listing import Listing
from photoanno.ui.browser.places import Kind

_ICON_SIDE = 64
_WORDS = {
    Kind.ALL: ("image", tr("No photos yet"), tr("They appear here as they are read. Drop a folder to add more.")),
    Kind.WAITING: ("check-circle", tr("Nothing to review"), tr("Tag a few photos, or ask for less sure suggestions.")),
    Kind.WORD: (
        "check-circle",
        tr("Nothing is waiting for this word"),
        tr("Three tagged photos are enough to start finding more, and each answer makes it surer."),
    ),
    Kind.UNTAGGED: ("check-circle", tr("Every photo has a tag"), tr("New photos without keywords will appear here.")),
    Kind.DUPLICATES: ("copy", tr("No duplicates"), tr("Exact, resized and lightly edited copies would appear here.")),
    Kind.PROBLEMS: ("check-circle", tr("No problems"), tr("Files that cannot be read or synced would appear here.")),
    Kind.FOLDER: ("folder-open", tr("No photos in this folder"), tr("Photos that you put in it appear by themselves.")),
    Kind.ALBUM: ("book-open", tr("This album is empty"), tr("Drag photos onto its name, or select some and press B.")),
    Kind.TAG: ("tag", tr("No photo has this tag"), tr("Drag photos onto its name, or select some and press T.")),
}


class EmptyState(Surface):
    def __init__(self, add_folder: Callable[[], object], show_more: Callable[[], object]) -> None:
        super().__init__("canvas")
        self.title = label(tone="title", wrap=True)
        self.advice = label(tone="muted", wrap=True)
        self.add_button = button(tr("Add Folder…"), add_folder, primary=True)
        self._more_button = button(tr("Show More"), show_more)
        self._icon_name = "image"
        self._icon_room = QWidget()
        self._icon_room.setFixedHeight(_ICON_SIDE)
        self._inviting = False
        self._drop_is_near = False
        for text in (self.title, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (self._icon_room, 4, self.title, self.advice, 10, row(None, self.add_button, self._more_button, None))
        self.setLayout(column(None, *parts, 40, None, margins=(48, 24, 48, 24)))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.add_button.hide()
        self._more_button.hide()

    def follow(self, listing: Listing) -> None:
        self._inviting = listing.library_is_empty
        if self._inviting:
            words = ("folder-plus", tr("Drop a folder of photos here"), tr("They stay where they are, unchanged."))
        elif listing.awaited:
            words = ("hourglass", tr("Looking…"), "")
        elif listing.question.narrowed:
            advice = tr("No photo is a sure match.") if listing.held_back else tr("Try fewer words or filters.")
            words = ("magnifying-glass", tr("Nothing found"), advice)
        else:
            words = _WORDS.get(listing.kind, _WORDS[Kind.ALL])
        self._icon_name = words[0]
        self.title.setText(words[1])
        self.advice.setText(words[2])
        self.add_button.setVisible(self._inviting)
        self._more_button.setVisible(listing.held_back > 0)
        self.update()

    def expect_drop(self, near: bool) -> None:
        self._drop_is_near = near
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        ink = colours.accent if self._drop_is_near else colours.faint
        with QPainter(self) as painter:
            if self._inviting:
                target = self.rect().adjusted(28, 28, -28, -28)
                if self._drop_is_near:
                    fill_rounded(painter, target, colours.tint, 16)
                outline_rounded(painter, target, ink, 16, 1.5, dashed=True)
            draw_icon(painter, self._icon_room.geometry(), f"{self._icon_name}-thin", ink, _ICON_SIDE)
