"""Rows for each photo's top suggestions. They are derived, so rewriting them never touches a decision."""

from collections.abc import Iterable
from typing import NamedTuple

from photoanno.catalog.catalog import Catalog
from photoanno.catalog.database import Ids, id_list

WAITING = (
    "confidence >= :threshold AND suggestions.tag_id NOT IN (SELECT id FROM tags WHERE muted) AND NOT EXISTS "
    "(SELECT 1 FROM decisions WHERE photo_id = suggestions.photo_id AND tag_id = suggestions.tag_id AND state)"
)
"""The condition under which a row of `suggestions` is shown."""


class Suggestion(NamedTuple):
    photo_id: int
    tag_id: int
    confidence: float
    source: str


def replace(catalog: Catalog, photo_ids: Ids, rows: Iterable[Suggestion]) -> None:
    with catalog.write():
        catalog.run("DELETE FROM suggestions WHERE photo_id IN (SELECT value FROM json_each(?))", [id_list(photo_ids)])
        catalog.run_many("INSERT INTO suggestions VALUES (?, ?, ?, ?)", rows)


def waiting(catalog: Catalog, photo_ids: Ids, threshold: float) -> list[Suggestion]:
    """Best first."""
    rows = catalog.rows(
        f"SELECT * FROM suggestions WHERE photo_id IN (SELECT value FROM json_each(:ids)) AND {WAITING} "
        "ORDER BY confidence DESC",
        {"ids": id_list(photo_ids), "threshold": threshold},
    )
    return [Suggestion(*row) for row in rows]
