"""Ratings, colour labels and captions, on any selection. Each function is one undo step."""

from collections.abc import Mapping

from photoanno.catalog import photos
from photoanno.catalog.database import Ids
from photoanno.errors import UserError
from photoanno.jobs import Job
from photoanno.library.library import Library
from photoanno.library.selection import in_steps
from photoanno.names import writable

REJECTED = -1
LABELS = ("Red", "Yellow", "Green", "Blue", "Purple")
TEXT_FIELDS = ("title", "caption", "creator", "copyright")
MAX_TEXT_LENGTH = 20_000


def rate(library: Library, photo_ids: Ids, rating: int, job: Job) -> None:
    """0 to 5 stars, or `REJECTED`."""
    _assign(library, photo_ids, {"rating": rating}, "Reject photo" if rating == REJECTED else "Rating", job)


def label(library: Library, photo_ids: Ids, colour: str | None, job: Job) -> None:
    _assign(library, photo_ids, {"label": colour}, "Colour label", job)


def shared_label(library: Library, photo_ids: Ids) -> str | None:
    """The colour that all the photos have."""
    return photos.shared_values(library.catalog, photo_ids, ("label",)).get("label")


def describe(library: Library, photo_ids: Ids, texts: Mapping[str, str], job: Job) -> None:
    """Sets those of `TEXT_FIELDS` that are given. Blank text clears one."""
    values = {name: writable(texts[name]).strip() or None for name in TEXT_FIELDS if name in texts}
    for name, text in values.items():
        if text and len(text) > MAX_TEXT_LENGTH:
            raise UserError(f"A {name} can have at most {MAX_TEXT_LENGTH:,} characters.")
    _assign(library, photo_ids, values, f"Edit {', '.join(values)}", job)


def _assign(library: Library, photo_ids: Ids, values: Mapping[str, object], title: str, job: Job) -> None:
    with library.edit(title) as edit:
        for step in in_steps(library, photo_ids, job, "Saving"):
            for column, value in values.items():
                edit.assign(f"photos.{column}", step, value)
