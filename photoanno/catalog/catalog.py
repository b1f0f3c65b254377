"""Opens a catalog: for one process at a time, and only in a format that this release knows."""

import sqlite3
from contextlib import closing
from pathlib import Path

import filelock
import sqlite_utils

from photoanno.catalog import backups, schema
from photoanno.catalog.database import Database, plain_errors
from photoanno.errors import DamagedError, InUseError, UserError


class Catalog(Database):
    def __init__(self, path: Path) -> None:
        self._lock = lock(path)
        try:
            new = _check_format(path)
            super().__init__(path, durable=True)
            with plain_errors(path):
                db = sqlite_utils.Database(self._writer, recursive_triggers=False, execute_plugins=False)
                if not new and (pending := schema.migrations.pending(db)):
                    backups.back_up(self, before=pending[0].name)
                schema.migrations.apply(db)
        except BaseException:
            self._lock.release()
            raise

    def close(self) -> None:
        super().close()
        self._lock.release()


def lock(path: Path) -> filelock.BaseFileLock:
    """The system drops this lock when its process dies, so a crash leaves nothing to clear."""
    held = filelock.FileLock(f"{path}.lock", thread_local=False)
    try:
        held.acquire(blocking=False)
    except filelock.Timeout:
        raise InUseError(f"The catalog {path} is open in another photoanno. Close that one first.") from None
    except OSError as error:
        raise UserError(f"Cannot open the catalog {path}: {error.strerror}.") from error
    return held


def _check_format(path: Path) -> bool:
    """Refuses, before changing a byte, what is not our catalog. Returns whether the catalog is yet to be made."""
    with plain_errors(path), closing(sqlite3.connect(path)) as connection:
        db = sqlite_utils.Database(connection, execute_plugins=False)
        if not set(db.table_names()) - {schema.migrations.migrations_table}:
            if backups.existing(path):
                afresh = f"to start afresh, move {backups.folder_of(path).name} away"
                raise DamagedError(path, f"it is empty or gone, though it has backups; {afresh}")
            return True
        if db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
            raise UserError(f"{path} is another program's database, not a photoanno catalog.")
        known = {migration.name for migration in schema.migrations.pending(sqlite_utils.Database(memory=True))}
        if {migration.name for migration in schema.migrations.applied(db)} - known:
            raise UserError(f"{path} was written by a newer photoanno. Update photoanno to open it.")
    return False
