"""One small picture for each photo, kept for good so that offline photos show.

They have a file of their own, which keeps the catalog and its backups small, and are keyed by the content's digest,
so that they stay right whichever backup is restored.
"""

from collections.abc import Iterable
from pathlib import Path

from photoanno.catalog.database import Database


class Previews(Database):
    def __init__(self, catalog_path: Path) -> None:
        super().__init__(Path(f"{catalog_path}.previews"), durable=False)
        self.run("CREATE TABLE IF NOT EXISTS previews (digest BLOB NOT NULL UNIQUE, jpeg BLOB NOT NULL)")

    def store(self, previews: Iterable[tuple[bytes, bytes]]) -> None:
        self.run_many("INSERT OR REPLACE INTO previews (digest, jpeg) VALUES (?, ?)", previews)

    def jpeg(self, digest: bytes) -> bytes | None:
        jpeg: bytes | None = self.value("SELECT jpeg FROM previews WHERE digest = ?", [digest])
        return jpeg
