"""The years beside the grid, for jumping through them."""

import bisect
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QLocale, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from photoanno.library.finding import Mark
from photoanno.ui.base import theme
from photoanno.ui.base.icons import draw_text, fill_rounded
from photoanno.ui.base.text import tr
from photoanno.ui.grid.grid import Grid

_END_ROOM = 16


class Scrubber(QWidget):
    """Each month is as far down it as its photos are down the list. It stands in for the scroll bar."""

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self._grid = grid
        self._marks: Sequence[Mark] = ()
        self.setFont(theme.sized(self.font(), 0.82))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0000") + 14)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(tr("Jump to a date"))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        grid.verticalScrollBar().valueChanged.connect(lambda: self.update())
        self.hide()

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        useful = len(marks) > 1
        self.setVisible(useful)
        policy = Qt.ScrollBarPolicy.ScrollBarAlwaysOff if useful else Qt.ScrollBarPolicy.ScrollBarAlwaysOn
        self._grid.setVerticalScrollBarPolicy(policy)
        self.update()

    def height_of(self, position: int) -> int:
        return _END_ROOM + position * (self.height() - 2 * _END_ROOM) // max(1, len(self._grid.photos))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme.colours(), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.canvas))
            for row, year in self._years():
                box = QRect(0, self.height_of(row) - line // 2, self.width() - 12, line)
                draw_text(painter, box, str(year or "—"), colours.muted, Qt.AlignmentFlag.AlignHCenter)
            visible = self._grid.visible()
            top, bottom = self.height_of(visible.start) - 6, self.height_of(visible.stop) + 6
            fill_rounded(painter, QRect(self.width() - 7, top, 4, bottom - top), colours.faint, 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on a year goes to its start."""
        y, reach = event.position().y(), self.fontMetrics().height() / 2
        year = next((row for row, _ in self._years() if abs(self.height_of(row) - y) <= reach), None)
        self._grid.scroll_to_top(self._position_at(y) if year is None else year)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = self._position_at(event.position().y())
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._grid.scroll_to_top(position)
        mark = self._mark_at(position)
        text = f"{QLocale().standaloneMonthName(mark.month)} {mark.year}" if mark.year else tr("No date")
        left = -self.fontMetrics().horizontalAdvance(text) - 48
        QToolTip.showText(self.mapToGlobal(QPoint(left, round(event.position().y()) - 30)), text, self)

    def leaveEvent(self, event: QEvent) -> None:
        QToolTip.hideText()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._grid.wheelEvent(event)

    def _years(self) -> Iterator[tuple[int, int]]:
        """Where each year starts, for as many as there is room to name."""
        free_from, last = 0, None
        for row, year, _ in self._marks:
            if year != last and self.height_of(row) >= free_from:
                free_from = self.height_of(row) + self.fontMetrics().height() + 4
                yield row, year
            last = year

    def _position_at(self, y: float) -> int:
        count = len(self._grid.photos)
        return max(0, min(count - 1, int((y - _END_ROOM) / (self.height() - 2 * _END_ROOM) * count)))

    def _mark_at(self, position: int) -> Mark:
        return self._marks[max(0, bisect.bisect_right(self._marks, position, key=lambda mark: mark.row) - 1)]
