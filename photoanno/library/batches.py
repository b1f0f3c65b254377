"""Runs the workers over files, and groups their results into transactions."""

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol, TypeVar

from photoanno.jobs import Job
from photoanno.workers import Failure, run_in_workers

_SECONDS_A_BATCH = 0.5
_MOST_A_BATCH = 256


class _File(Protocol):
    @property
    def path(self) -> Path: ...


File = TypeVar("File", bound=_File)
Result = TypeVar("Result")


def in_batches(
    work: Callable[[list[Path]], Sequence[Result | Failure]], files: Iterable[File], job: Job, workers: int
) -> Generator[list[tuple[File, Result | Failure]], None, None]:
    """Often enough that photos appear as they are read, and seldom enough that commits cost little."""
    under_way: dict[Path, File] = {}

    def paths() -> Iterable[Path]:
        for file in files:
            under_way[file.path] = file
            yield file.path

    batch: list[tuple[File, Result | Failure]] = []
    due = 0.0
    with closing(run_in_workers(work, paths(), job, workers=workers)) as results:
        for path, result in results:
            batch.append((under_way.pop(path), result))
            if time.monotonic() > due or len(batch) >= _MOST_A_BATCH:
                yield batch
                job.advance(len(batch))
                batch, due = [], time.monotonic() + _SECONDS_A_BATCH
    if batch:
        yield batch
        job.advance(len(batch))
