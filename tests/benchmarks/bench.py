"""What the benchmarks share."""

import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from photoanno.library.library import Library
from tests.benchmarks import made_catalogs


@dataclass(frozen=True)
class Bench:
    photos: Path
    work: Path
    largest: int
    camera: Path

    def catalog(self, size):
        """The path of the made catalog of this size, or of the largest one allowed. Leave it as you find it."""
        size = min(size, self.largest)
        if not made_catalogs.catalog_path(self.work, size).exists():
            made_catalogs.make(self.photos, self.work, size)
        return made_catalogs.catalog_path(self.work, size)

    def library(self, size):
        """As the window opens it."""
        return Library(self.catalog(size), stack_pairs=True)

    @contextmanager
    def scratch_folder(self):
        self.work.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            yield Path(folder)

    @contextmanager
    def library_to_change(self, size):
        """On a copy of the catalog, without its previews."""
        with self.scratch_folder() as folder:
            copy = shutil.copyfile(self.catalog(size), folder / "catalog.db")
            with Library(copy, stack_pairs=True) as library:
                yield library


def timed(function, *arguments, **options):
    """Seconds on the wall clock, and the result."""
    started = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - started, result


def median_seconds(function, inputs):
    return statistics.median(timed(function, value)[0] for value in inputs)


def ms(seconds):
    return f"{seconds * 1000:,.1f} ms"
