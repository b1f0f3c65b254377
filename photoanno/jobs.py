"""Progress, pause and cancel for long work, with no front end in it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass


class Cancelled(Exception):
    """Raised inside a job's work once it has been cancelled. What it committed before stays."""


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int | None
    seconds_left: float | None


class Job:
    """The work calls `begin` and `advance`; any other thread may pause, resume or cancel it."""

    def __init__(self, on_progress: Callable[[Progress], None] = lambda _: None) -> None:
        self._on_progress = on_progress
        self._running = threading.Event()
        self._running.set()
        self._cancelled = False
        self._stage = ""
        self._done = 0
        self._total: int | None = None
        self._started = time.monotonic()

    def begin(self, stage: str, total: int | None = None) -> None:
        """Starts a stage, named as the user reads it: "Analysing"."""
        self._stage, self._done, self._total, self._started = stage, 0, total, time.monotonic()
        self.advance(0)

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        spent = time.monotonic() - self._started
        left = spent / self._done * max(0, self._total - self._done) if self._done and self._total else None
        self._on_progress(Progress(self._stage, self._done, self._total, left))
        self.checkpoint()

    def checkpoint(self) -> None:
        """Waits while paused, and raises `Cancelled` once cancelled. Never call it inside a transaction."""
        if not self._running.is_set():
            paused_at = time.monotonic()
            self._running.wait()
            self._started += time.monotonic() - paused_at
        if self._cancelled:
            raise Cancelled

    def pause(self) -> None:
        if not self._cancelled:
            self._running.clear()

    def resume(self) -> None:
        self._running.set()

    def cancel(self) -> None:
        self._cancelled = True
        self._running.set()
