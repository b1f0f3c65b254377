"""All photos in the orders that they are listed in, as arrays."""

import numpy as np

from photoanno.arrays import Ints
from photoanno.catalog.catalog import Catalog

# Steps through the index a month at a time, which is several times as fast as grouping by month.
_BY_MONTH = """
    WITH RECURSIVE months(month) AS (
        SELECT substr(min(taken), 1, 7) FROM photos UNION ALL
        SELECT (SELECT substr(min(taken), 1, 7) FROM photos WHERE taken > month || '~') FROM months WHERE month NOT NULL
    )
    SELECT month, (
        SELECT group_concat(id) FROM (SELECT id FROM photos WHERE taken BETWEEN month AND month || '~' ORDER BY taken)
    ) FROM months WHERE month NOT NULL
    UNION ALL SELECT NULL, group_concat(id) FROM photos WHERE taken IS NULL"""
_STEM = "rtrim(key, replace(key, '.', ''))"


def revision(catalog: Catalog) -> int:
    """Grows with every change to what the other functions here return."""
    return int(catalog.value("SELECT revision FROM listing"))


def by_month(catalog: Catalog) -> list[tuple[str | None, Ints]]:
    """Each month ("2024-07") with its photos, oldest first. The last entry, None, holds the undated ones."""
    return [(month, np.fromstring(ids or "", np.int32, sep=",")) for month, ids in catalog.rows(_BY_MONTH)]


def by_name(catalog: Catalog) -> Ints:
    """A number at the end of a name counts as one, so that 9 comes before 10."""
    return catalog.ids(f"SELECT id FROM photos ORDER BY rtrim({_STEM}, '.0123456789'), length({_STEM}), key, id")


def unlisted(catalog: Catalog, *, never_read: bool) -> Ints:
    unread = " UNION ALL SELECT id FROM photos WHERE digest IS NULL" if never_read else ""
    return catalog.ids(f"SELECT id FROM photos INDEXED BY photos_removed WHERE removed{unread}")


def pairs(catalog: Catalog) -> tuple[Ints, Ints]:
    """The stacked RAW files, and the picture that stands for each."""
    packed = catalog.ids("SELECT id << 31 | stacked_under FROM photos WHERE stacked_under IS NOT NULL")
    return packed >> 31, packed & 0x7FFFFFFF
