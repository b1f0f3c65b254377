"""A pool of processes in which a crash or a hang costs one item."""

import contextlib
import itertools
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from photoanno.errors import UserError
from photoanno.jobs import Job

Item = TypeVar("Item")
Result = TypeVar("Result")

HANG_SECONDS = 120.0
_POLL_SECONDS = 0.1
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM")


@dataclass(frozen=True)
class Failure:
    reason: str


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_workers(
    work: Callable[[list[Item]], Sequence[Result | Failure]],
    items: Iterable[Item],
    job: Job,
    *,
    workers: int | None = None,
    batch_size: int = 8,
    hang_seconds: float = HANG_SECONDS,
) -> Generator[tuple[Item, Result | Failure], None, None]:
    """Yields each item with its result, as they finish. `items` is read lazily.

    `work` maps a batch to one result an item; it is pickled once for each process. A batch that raises, crashes or
    hangs is tried again one item at a time, so that only the culprit gets a `Failure`.
    """
    source = iter(items)
    suspects: deque[list[Item]] = deque()
    idle: list[_Worker] = []
    busy: dict[Any, _Worker] = {}

    def hand_out() -> None:
        while len(busy) < (workers or available_cores()):
            batch = suspects.popleft() if suspects else list(itertools.islice(source, batch_size))
            if not batch:
                return
            worker = idle.pop() if idle else _Worker(work)
            busy[worker.pipe] = worker
            worker.give(batch)

    try:
        hand_out()
        while busy:
            job.checkpoint()
            answered = wait(list(busy), _POLL_SECONDS)
            finished: list[tuple[Item, Result | Failure]] = []
            for pipe, worker in list(busy.items()):
                if pipe in answered:
                    outcome = worker.take()
                elif time.monotonic() - worker.given_at > hang_seconds:
                    worker.stop()
                    outcome = Failure(f"Reading it took more than {hang_seconds:.0f} seconds.")
                else:
                    continue
                del busy[pipe]
                if not pipe.closed:
                    idle.append(worker)
                if not isinstance(outcome, Failure):
                    finished += zip(worker.batch, outcome, strict=True)
                elif len(worker.batch) > 1:
                    suspects.extend([item] for item in worker.batch)
                else:
                    finished.append((worker.batch[0], outcome))
            hand_out()
            yield from finished
    finally:
        for worker in [*idle, *busy.values()]:
            worker.stop()


class _Worker:
    def __init__(self, work: Callable[[list[Any]], Sequence[Any]]) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, their_end = context.Pipe()
        self.batch: list[Any] = []
        self.given_at = 0.0
        self._process = context.Process(target=_serve, args=(their_end, work), daemon=True)
        self._process.start()
        their_end.close()

    def give(self, batch: list[Any]) -> None:
        self.batch, self.given_at = batch, time.monotonic()
        with contextlib.suppress(OSError):  # A dead process shows as a crash in `take`.
            self.pipe.send(batch)

    def take(self) -> list[Any] | Failure:
        try:
            outcome: list[Any] | Failure = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            return Failure("The decoder crashed on it.")
        return outcome

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection, work: Callable[[list[Any]], Sequence[Any]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The variables reach libraries that load later; the call reaches those that unpickling `work` has loaded.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    threadpool_limits(1)
    if hasattr(os, "nice"):
        os.nice(10)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            batch = pipe.recv()
            outcome: list[Any] | Failure
            try:
                outcome = list(work(batch))
            except Exception as error:
                outcome = Failure(str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}")
            pipe.send(outcome)


def _exit_with_parent() -> None:
    """Keeps a hung decoder from outliving an app that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
