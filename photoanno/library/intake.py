"""Works through the queue of arrivals: each file becomes a new photo, or is recognised as a known one."""

import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from photoanno.arrays import Ints
from photoanno.catalog import analyses, arrivals, folders, photos, succession
from photoanno.catalog.arrivals import Arrival
from photoanno.catalog.photos import Photo, Status
from photoanno.jobs import Job
from photoanno.library import identity, suggestions
from photoanno.library.batches import in_batches
from photoanno.library.library import Change, Library
from photoanno.library.merging import absorb
from photoanno.library.reading import Reading, digest_files, read_files
from photoanno.media.walk import is_raw
from photoanno.search.space import Space
from photoanno.workers import Failure

_PAGE = 256
_CAMERA_FACTS = (
    *("taken", "camera", "lens", "exposure_seconds", "aperture", "iso", "focal_length"),
    *("latitude", "longitude"),
)


@dataclass
class Intake:
    library: Library
    job: Job
    added: int = 0
    moved: int = 0
    updated: int = 0
    problems: list[tuple[Path, str]] = field(default_factory=list)
    _touched_folders: set[int] = field(default_factory=set)

    def run(self, folder_ids: list[int]) -> None:
        """Moves come first: they need no decoding, and an exact match must win over a mere likeness."""
        self._relink(arrivals.maybe_moved(self.library.catalog, folder_ids))
        self._read(arrivals.waiting(self.library.catalog, folder_ids))

    def follow_copies(self, emptied_folders: list[int]) -> None:
        """A move between drives is a copy, and only later a deletion. The photo then takes the copy's place."""
        catalog = self.library.catalog
        if not (pairs := succession.missing_with_later_copies(catalog, emptied_folders)):
            return
        with catalog.write():
            for photo, copy in zip(*(photos.each(catalog, list(ids)) for ids in (pairs, pairs.values())), strict=True):
                succession.inherit(catalog, photo.id, copy.id)
                file = Arrival(0, copy.folder_id, copy.path, copy.size, copy.mtime_ns)
                arrivals.settle(
                    catalog, file, photo, {"status": Status.OK, "digest": copy.digest, "problem": copy.problem}
                )
                succession.retire(catalog, copy.id)
                self._touched_folders.add(copy.folder_id)
            self._restack()
        self.moved += len(pairs)
        self.library.announce(Change.PHOTOS | Change.EDITS)

    def _relink(self, arrival_ids: Ints) -> None:
        if not len(arrival_ids):
            return
        catalog = self.library.catalog
        self.job.begin("Looking for moved photos", len(arrival_ids))
        for batch in in_batches(digest_files, self._load(arrival_ids), self.job, self.library.cores):
            with catalog.write():
                for arrival, digest in batch:
                    photo = None if isinstance(digest, Failure) else identity.by_content(catalog, arrival, digest)
                    if photo and not photo.problem and not _is_to_be_read_again(photo, arrival):
                        arrivals.settle(
                            catalog, arrival, photo, {"status": Status.OK, "raw": is_raw(arrival.path.name)}
                        )
                        self.moved += photo.path != arrival.path
                        self._touched_folders.add(arrival.folder_id)
                self._restack()
            self.library.announce(Change.PHOTOS)

    def _read(self, arrival_ids: Ints) -> None:
        if not len(arrival_ids):
            return
        space = self.library.spaces[0]
        work = functools.partial(read_files, space.name)
        self.job.begin("Analysing", len(arrival_ids))
        for batch in in_batches(work, self._load(arrival_ids), self.job, self.library.cores):
            read = [(arrival, result) for arrival, result in batch if isinstance(result, Reading)]
            self.library.previews.store([(reading.digest, reading.preview) for _, reading in read])
            with self.library.catalog.write():
                photo_ids = [self._store(space, arrival, reading) for arrival, reading in read]
                for arrival, result in batch:
                    if isinstance(result, Failure):
                        self._refuse(arrival, result.reason)
                self._restack()
            suggestions.refresh_photos(self.library, photo_ids)
            self.library.announce(Change.PHOTOS | Change.SUGGESTIONS)

    def _load(self, arrival_ids: Ints) -> Iterator[Arrival]:
        for start in range(0, len(arrival_ids), _PAGE):
            yield from arrivals.load(self.library.catalog, arrival_ids[start : start + _PAGE])

    def _store(self, space: Space, arrival: Arrival, reading: Reading) -> int:
        catalog = self.library.catalog
        photo = identity.by_content(catalog, arrival, reading.digest) or identity.by_likeness(catalog, arrival, reading)
        source = None if photo else identity.left_behind_by(catalog, arrival, reading.digest)
        facts = {name: getattr(reading.metadata, name) for name in _CAMERA_FACTS}
        facts |= {name: getattr(reading, name) for name in ("digest", "width", "height", "appearance")}
        facts |= {"status": Status.OK, "raw": is_raw(arrival.path.name), "problem": reading.flaw}
        photo_id = arrivals.settle(catalog, arrival, photo, facts)
        if photo is None or photo.digest is None:
            self.added += 1
        elif photo.path != arrival.path:
            self.moved += 1
        else:
            self.updated += 1
        if source:
            succession.inherit(catalog, photo_id, source.id)
        if photo and photo.appearance != reading.appearance:
            analyses.mark_stale(catalog, photo_id)
        space.index.store([photo_id], reading.analysis)
        absorb(catalog, photo_id, reading.metadata)
        if reading.flaw:
            self.problems.append((arrival.path, reading.flaw))
        self._touched_folders.add(arrival.folder_id)
        return photo_id

    def _refuse(self, arrival: Arrival, reason: str) -> None:
        catalog = self.library.catalog
        if not os.path.exists(arrival.path):  # Its drive went, or it was moved: nothing is wrong with the file.
            folders.record_scan(catalog, arrival.folder_id, None, None)
            return
        known = arrivals.in_place_of(catalog, arrival)
        photo = next((photo for photo in known if photo.status is not Status.MISSING or not photo.digest), None)
        facts = {"status": Status.UNREADABLE, "raw": is_raw(arrival.path.name), "problem": reason}
        arrivals.settle(catalog, arrival, photo, facts)
        self.problems.append((arrival.path, reason))

    def _restack(self) -> None:
        while self._touched_folders:
            arrivals.restack(self.library.catalog, self._touched_folders.pop())


def _is_to_be_read_again(photo: Photo, arrival: Arrival) -> bool:
    """A file that has neither moved nor changed is in the queue only on request."""
    return (photo.status, photo.path, photo.mtime_ns) == (Status.OK, arrival.path, arrival.mtime_ns)
