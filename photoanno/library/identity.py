"""Decides which known photo, if any, a file is."""

import contextlib
import itertools
import os

from photoanno.catalog import arrivals
from photoanno.catalog.arrivals import Arrival
from photoanno.catalog.catalog import Catalog
from photoanno.catalog.photos import Photo, Status
from photoanno.errors import UserError
from photoanno.library.appearance import likeness, likeness_to_a_part
from photoanno.library.reading import Reading, digest_of

_CROPPED = 0.75
_EDITED = 0.93
_UNTOUCHED = 0.995


def by_content(catalog: Catalog, arrival: Arrival, digest: bytes) -> Photo | None:
    """A photo with these very bytes that was here, or that has left its own place. Otherwise the file is a copy."""
    if here := next((photo for photo in arrivals.in_place_of(catalog, arrival) if photo.digest == digest), None):
        return here

    def shared_tail(photo: Photo) -> int:
        levels = zip(reversed(photo.path.parts), reversed(arrival.path.parts), strict=False)
        return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], levels)))

    # A copy that was merged away must not take the file of the one that was kept.
    twins = sorted(arrivals.with_digest(catalog, digest), key=lambda twin: (twin.removed > 0, -shared_tail(twin)))
    return next((photo for photo in twins if _has_left(catalog, photo)), None)


def by_likeness(catalog: Catalog, arrival: Arrival, reading: Reading) -> Photo | None:
    """A photo whose file has been edited where it lay, or rewritten and moved."""
    for photo in arrivals.in_place_of(catalog, arrival):
        if _is_edit_of(photo, reading):
            return photo
    facts = reading.metadata
    alike = [
        (likeness(photo.appearance, reading.appearance), photo.path.name == arrival.path.name, -photo.id, photo)
        for photo in arrivals.lost_like(catalog, facts.taken, reading.appearance)
        if photo.appearance and (photo.appearance == reading.appearance or photo.camera == facts.camera)
    ]
    if not alike:
        return None
    best, same_name, _, photo = max(alike)
    # The frames of a burst share a second and look much alike, so under a new name only the same picture counts.
    return photo if best >= (_EDITED if same_name else _UNTOUCHED) else None


def left_behind_by(catalog: Catalog, arrival: Arrival, digest: bytes) -> Photo | None:
    """The photo that was this file, until its drive went offline and a copy was taken for it."""
    twins = arrivals.with_digest(catalog, digest)
    return next(
        (p for p in twins if p.former_folder_id == arrival.folder_id and p.path.name == arrival.path.name), None
    )


def _has_left(catalog: Catalog, photo: Photo) -> bool:
    if photo.status in (Status.MISSING, Status.UNREADABLE) or not os.path.exists(photo.path):
        return True
    with contextlib.suppress(UserError):
        return arrivals.is_waiting(catalog, photo) and digest_of(photo.path) != photo.digest
    return False


def _is_edit_of(photo: Photo, reading: Reading) -> bool:
    if photo.appearance is None:
        return photo.status is not Status.MISSING or photo.removed > 0  # It never read before.
    facts, alike = reading.metadata, likeness(photo.appearance, reading.appearance)
    if photo.taken and facts.taken and (photo.taken, photo.camera) != (facts.taken, facts.camera):
        return alike >= _UNTOUCHED
    copied_in_part = (photo.problem or reading.flaw) and (photo.width, photo.height) == (reading.width, reading.height)
    if alike >= _EDITED or copied_in_part:
        return True
    # The time alone is not enough: a camera whose clock is reset gives many pictures the same one.
    return bool(photo.taken and facts.taken) and likeness_to_a_part(photo.appearance, reading.appearance) >= _CROPPED
