"""Keeps the photo list true to the question and to the library, without moving what the user is looking at."""

import dataclasses
import functools

import numpy as np
from PySide6.QtCore import QObject, Signal

from photoanno.arrays import Ints
from photoanno.library import lingering
from photoanno.library.finding import QueryError
from photoanno.library.library import Change, Library
from photoanno.ui.base.lanes import Reloader, Work
from photoanno.ui.browser.listing import Listing, load
from photoanno.ui.browser.navigator import Navigator, Visit
from photoanno.ui.browser.places import Kind, Question
from photoanno.ui.grid.grid import Grid
from photoanno.ui.grid.photo_list import NO_IDS
from photoanno.ui.work.changes import Changes

_LEAST_MORE = 100


class Browser(QObject):
    entered = Signal()
    """The answer to a new question is in. `shown` follows."""
    shown = Signal()
    refused = Signal(QueryError)
    failed = Signal(Exception)

    def __init__(self, library: Library, changes: Changes, navigator: Navigator, grid: Grid) -> None:
        super().__init__(grid)
        self.listing = Listing(Question(), "")
        self._library, self._navigator, self._grid, self._photos = library, navigator, grid, grid.photos
        self._visit: Visit | None = None
        """The one that is on screen."""
        self._seen = 0
        self._released = False
        self._threshold = library.settings.threshold
        self._reloader = Reloader(self, self._prepare, self._show, self._fail)
        navigator.asked.connect(self._reloader.restart)
        grid.looked.connect(self._note_seen)
        changes.watch(Change.PHOTOS | Change.EDITS, self._reloader.refresh)
        changes.watch(Change.SUGGESTIONS, self._follow_suggestions)
        changes.watch(Change.SETTINGS, self._follow_threshold)

    @property
    def busy(self) -> bool:
        return self._reloader.busy

    def start(self) -> None:
        self._reloader.restart()

    def release(self) -> None:
        """Lets answered photos go, and the ranking have its way."""
        self._released = True
        self._reloader.restart()

    def show_more(self) -> None:
        more = self.listing.question.more
        self._navigator.show_more(more + max(more, _LEAST_MORE))

    def _follow_suggestions(self) -> None:
        question = self._navigator.question
        if question.narrowed or question.place.kind in (Kind.WAITING, Kind.WORD):
            self._reloader.refresh()

    def _follow_threshold(self) -> None:
        if self._threshold != self._library.settings.threshold:
            self._threshold = self._library.settings.threshold
            self.release()

    def _note_seen(self) -> None:
        self._seen = max(self._seen, self._grid.visible().stop)

    def _prepare(self) -> Work[Listing | None]:
        return functools.partial(load, self._library, self._navigator.question)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, QueryError):
            self.refused.emit(error)
        else:
            asked = self._navigator.question
            self._show(Listing(asked, asked.place.title))
            self.failed.emit(error)

    def _show(self, listing: Listing | None) -> None:
        if listing is None:
            self._navigator.leave_for_good()
        elif self._visit is not self._navigator.visit:
            self._enter(listing, self._navigator.visit)
        else:
            self._update(listing)

    def _enter(self, listing: Listing, visit: Visit) -> None:
        photos = self._photos
        if left := self._visit:
            left.spot, left.current_id = self._grid.spot(), photos.current_id if photos.selected.any() else None
        if left and left.question.place == visit.question.place and not listing.ranked:
            visit.current_id = visit.current_id or left.current_id
        self.listing, self._visit, self._seen, self._released = listing, visit, 0, False
        photos.replace(listing.ids, _sections(listing, listing.ids), fresh=True)
        self.entered.emit()
        self.shown.emit()
        self._grid.go_to((None, 0))
        if (position := photos.position_of(visit.current_id)) >= 0:
            photos.pick(position)
        if visit.spot[0] is not None:
            self._grid.go_to(visit.spot)

    def _update(self, listing: Listing) -> None:
        photos, ids = self._photos, listing.ids
        head = photos.ids[: max(self._seen, photos.current + 1)]
        grown = listing.question.more != self.listing.question.more
        if self._released:
            self._seen = 0
        elif listing.kind is Kind.WORD:
            ids = lingering.behind(head[~np.isin(head, listing.removed)], ids)
        elif listing.ranked and not grown:
            parts = np.split(ids, [listing.relevant])
            ids = np.concatenate([lingering.behind(head[np.isin(head, part)], part) for part in parts])
        elif listing.kind in (Kind.WAITING, Kind.UNTAGGED) and not grown:
            ids = lingering.among(photos.ids[~np.isin(photos.ids, listing.removed)], ids)
            if len(ids) > len(listing.ids) and listing.marks:
                rows = np.flatnonzero(np.isin(ids, listing.ids))
                listing = dataclasses.replace(listing, marks=[m._replace(row=int(rows[m.row])) for m in listing.marks])
        self.listing, self._released = listing, False
        photos.replace(ids, _sections(listing, ids), fresh=False)
        self.shown.emit()


def _sections(listing: Listing, ids: Ints) -> Ints:
    """Less likely photos stand under a heading of their own."""
    if listing.groups or listing.kind is Kind.WORD or len(listing.ids) == listing.relevant:
        return listing.sections if len(ids) else NO_IDS
    return np.unique([0, len(ids) - len(listing.ids) + listing.relevant])
