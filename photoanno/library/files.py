"""The files behind photos, for handing to other programs."""

from pathlib import Path

from photoanno.catalog import photos
from photoanno.catalog.database import Ids
from photoanno.catalog.photos import Status
from photoanno.library.library import Library


def reachable(library: Library, photo_ids: Ids) -> list[Path]:
    """In the order given. Of a stacked pair, the file that is shown."""
    lost = (Status.OFFLINE, Status.MISSING)
    return [photo.path for photo in photos.each(library.catalog, photo_ids) if photo.status not in lost]
