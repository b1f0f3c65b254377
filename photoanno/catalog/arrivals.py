"""Files waiting to be read, and the statements that settle each one as a photo."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from photoanno.arrays import Ints
from photoanno.catalog import photos
from photoanno.catalog.catalog import Catalog
from photoanno.catalog.database import Ids, id_list
from photoanno.catalog.photos import Photo, Removal, Status
from photoanno.names import fold, readable

_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Arrival:
    id: int
    folder_id: int
    path: Path
    size: int
    mtime_ns: int


def enqueue(catalog: Catalog, folder_id: int, files: Iterable[tuple[str, int, int]]) -> None:
    """Each file is a name, a size and a modification time."""
    catalog.run_many(
        "INSERT INTO arrivals (folder_id, name, size, mtime_ns) VALUES (?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET size = excluded.size, mtime_ns = excluded.mtime_ns",
        [(folder_id, os.fsencode(name), size, mtime_ns) for name, size, mtime_ns in files],
    )


def wanted_names(catalog: Catalog, folder_id: int) -> set[str]:
    """The files of a loose folder that belong to the library."""
    rows = catalog.rows(
        "SELECT name FROM arrivals WHERE folder_id = :id UNION SELECT name FROM photos WHERE folder_id = :id",
        {"id": folder_id},
    )
    return {os.fsdecode(name) for (name,) in rows}


def clear(catalog: Catalog, folder_id: int) -> None:
    catalog.run("DELETE FROM arrivals WHERE folder_id = ?", [folder_id])


def dismiss(catalog: Catalog, arrival: Arrival) -> None:
    catalog.run("DELETE FROM arrivals WHERE id = ?", [arrival.id])


def waiting(catalog: Catalog, folder_ids: Ids) -> Ints:
    return catalog.ids(f"SELECT id FROM arrivals WHERE folder_id {_AMONG} ORDER BY id", [id_list(folder_ids)])


def maybe_moved(catalog: Catalog, folder_ids: Ids) -> Ints:
    """Arrivals of the same size as a photo that is lost, or whose own file has changed."""
    return catalog.ids(
        f"SELECT id FROM arrivals WHERE folder_id {_AMONG} AND size IN ("
        "SELECT size FROM photos INDEXED BY lost_photos_by_appearance WHERE status IN (1, 2) UNION "
        "SELECT photos.size FROM arrivals CROSS JOIN photos USING (folder_id, name) WHERE digest IS NOT NULL)",
        [id_list(folder_ids)],
    )


def load(catalog: Catalog, arrival_ids: Ids) -> list[Arrival]:
    rows = catalog.rows(
        "SELECT arrivals.id, folder_id, path, name, size, mtime_ns FROM arrivals "
        f"JOIN folders ON folders.id = folder_id WHERE arrivals.id {_AMONG} AND role != 2 ORDER BY arrivals.id",
        [id_list(arrival_ids)],
    )
    return [Arrival(row[0], row[1], Path(os.fsdecode(row[2]), os.fsdecode(row[3])), *row[4:]) for row in rows]


def is_waiting(catalog: Catalog, photo: Photo) -> bool:
    sql = "SELECT 1 FROM arrivals WHERE folder_id = ? AND name = ?"
    return bool(catalog.value(sql, [photo.folder_id, os.fsencode(photo.path.name)]))


def present_in(catalog: Catalog, folder_id: int) -> dict[str, tuple[int, int, int, Status]]:
    """The id, size, modification time and status of each photo that was last seen here, by name."""
    sql = "SELECT name, id, size, mtime_ns, status FROM photos WHERE folder_id = ? AND status != 2"
    return {os.fsdecode(row[0]): (row[1], row[2], row[3], Status(row[4])) for row in catalog.rows(sql, [folder_id])}


def set_status(catalog: Catalog, photo_ids: Ids, status: Status) -> None:
    """A file that never was a picture leaves the library when it goes missing, unless it was tagged."""
    catalog.run(f"UPDATE photos SET status = ? WHERE id {_AMONG}", [status, id_list(photo_ids)])
    if status is Status.MISSING:
        gone = f"UPDATE photos SET removed = ? WHERE digest IS NULL AND id {_AMONG} AND NOT EXISTS"
        catalog.run(f"{gone} (SELECT 1 FROM decisions WHERE photo_id = id)", [Removal.ALONE, id_list(photo_ids)])


def bring_back(catalog: Catalog, folder_ids: Ids) -> None:
    sql = f"UPDATE photos SET removed = 0 WHERE removed AND removed = ? AND folder_id {_AMONG}"
    catalog.run(sql, [Removal.WITH_FOLDER, id_list(folder_ids)])


def in_place_of(catalog: Catalog, arrival: Arrival) -> list[Photo]:
    """The photos that have had this file's name, the latest first."""
    values = {"folder": arrival.folder_id, "name": os.fsencode(arrival.path.name)}
    return photos.select(catalog, "folder_id = :folder AND name = :name ORDER BY status = 2, photos.id DESC", values)


def with_digest(catalog: Catalog, digest: bytes) -> list[Photo]:
    return photos.select(catalog, "digest = :digest ORDER BY status NOT IN (1, 2) LIMIT 50", {"digest": digest})


def lost_like(catalog: Catalog, taken: str | None, appearance: bytes) -> list[Photo]:
    """Lost photos taken at that moment, or with exactly that appearance."""
    return photos.select(
        catalog,
        "photos.id IN ("
        "SELECT * FROM (SELECT id FROM photos WHERE status IN (1, 2) AND appearance = :appearance LIMIT 50) "
        "UNION SELECT * FROM (SELECT id FROM photos WHERE taken = :taken AND +status IN (1, 2) LIMIT 200))",
        {"taken": taken, "appearance": appearance},
    )


def settle(catalog: Catalog, arrival: Arrival, photo: Photo | None, facts: Mapping[str, Any]) -> int:
    """Makes the file that photo, or a new one, with these column values. Another that had its name goes missing."""
    name = arrival.path.name
    place = {"folder_id": arrival.folder_id, "name": os.fsencode(name), "key": fold(readable(name))}
    values = {**place, "size": arrival.size, "mtime_ns": arrival.mtime_ns, "removed": 0, **facts}
    with catalog.write():
        dismiss(catalog, arrival)
        others = [other.id for other in in_place_of(catalog, arrival) if not photo or other.id != photo.id]
        if others:
            set_status(catalog, others, Status.MISSING)
        if photo is None:
            marks = ", ".join(f":{column}" for column in values)
            return catalog.insert(f"INSERT INTO photos ({', '.join(values)}) VALUES ({marks})", values)
        if photo.path != arrival.path:
            values |= {"former_folder_id": photo.folder_id, "stacked_under": None}
            catalog.run("UPDATE photos SET stacked_under = NULL WHERE stacked_under = ?", [photo.id])
            catalog.run("UPDATE folders SET photos_digest = NULL WHERE id = ?", [photo.folder_id])
        assignments = ", ".join(f"{column} = :{column}" for column in values)
        catalog.run(f"UPDATE photos SET {assignments} WHERE id = :id", {**values, "id": photo.id})
        return photo.id


def restack(catalog: Catalog, folder_id: int) -> None:
    """Stacks each RAW file under the picture that shares its stem, unless they were taken on different days."""
    if not catalog.value("SELECT 1 FROM photos INDEXED BY raw_photos WHERE folder_id = ? AND raw LIMIT 1", [folder_id]):
        return
    rows = catalog.rows(
        "SELECT id, key, raw, stacked_under, status != 2 AND removed != 2 AND digest IS NOT NULL, taken "
        "FROM photos WHERE folder_id = ? ORDER BY id DESC",
        [folder_id],
    )
    tops = {key.rpartition(".")[0]: (top, taken) for top, key, raw, _, present, taken in rows if present and not raw}
    changes = []
    for photo_id, key, raw, stacked_under, present, taken in rows:
        top, top_taken = tops.get(key.rpartition(".")[0], (None, None)) if raw and present else (None, None)
        if taken and top_taken and taken[:10] != top_taken[:10]:
            top = None
        if top != stacked_under:
            changes.append((top, photo_id))
    if changes:
        catalog.run_many("UPDATE photos SET stacked_under = ? WHERE id = ?", changes)


def bring_back_photos(catalog: Catalog, photo_ids: Ids) -> None:
    catalog.run(f"UPDATE photos SET removed = 0 WHERE id {_AMONG}", [id_list(photo_ids)])
