"""Rotating copies of the catalog, in a folder beside it."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from photoanno.catalog.database import Database, plain_errors, set_aside
from photoanno.errors import DamagedError

KEPT = 5
INTERVAL = timedelta(hours=12)
_STAMP = "%Y%m%d-%H%M%S-%f"


def existing(catalog_path: Path) -> list[Path]:
    """Newest first."""
    return sorted(folder_of(catalog_path).glob("*.db"), reverse=True)


def made_at(backup: Path) -> datetime:
    return datetime.fromtimestamp(backup.stat().st_mtime, UTC).astimezone()


def is_due(catalog_path: Path) -> bool:
    backups = existing(catalog_path)
    return not backups or abs(datetime.now(UTC) - made_at(backups[0])) > INTERVAL


def back_up(catalog: Database, *, before: str | None = None) -> None:
    """A backup made `before` a migration is kept for good. A damaged catalog never pushes a sound backup out."""
    folder = folder_of(catalog.path)
    folder.mkdir(exist_ok=True)
    partial = folder / "partial"
    partial.unlink(missing_ok=True)
    try:
        with catalog.read() as source, closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            verdict = copy.execute("PRAGMA quick_check(1)").fetchone()[0]
        if verdict != "ok":
            raise DamagedError(catalog.path, verdict.splitlines()[-1])
        partial.replace(folder / f"{datetime.now(UTC):{_STAMP}}{f'-before-{before}' if before else ''}.db")
    finally:
        partial.unlink(missing_ok=True)
    for old in [backup for backup in existing(catalog.path) if "-before-" not in backup.name][KEPT:]:
        old.unlink()


def restore(catalog_path: Path, backup: Path) -> Path:
    """Puts the backup in the catalog's place. Returns where the replaced catalog now lies."""
    with plain_errors(backup), closing(sqlite3.connect(backup)) as connection:
        if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise DamagedError(backup, verdict.splitlines()[-1])
    incoming = Path(f"{catalog_path}.restoring")
    shutil.copyfile(backup, incoming)
    aside = set_aside(catalog_path)
    incoming.replace(catalog_path)
    return aside


def folder_of(catalog_path: Path) -> Path:
    return Path(f"{catalog_path}.backups")
