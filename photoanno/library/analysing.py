"""Analyses photos that a model has not seen: the refining pass, and all photos after a change of model."""

import functools
import os
from collections.abc import Iterator

import numpy as np

from photoanno.arrays import Ints
from photoanno.catalog import analyses, photos
from photoanno.catalog.photos import Photo
from photoanno.errors import UserError
from photoanno.jobs import Job
from photoanno.library import suggestions
from photoanno.library.batches import in_batches
from photoanno.library.library import Change, Library
from photoanno.library.reading import analyse_files
from photoanno.models.model import Analysis
from photoanno.workers import Failure

MOST_REFINING_WORKERS = 4  # Each holds its own copy of the deep model.
_LOOK_AHEAD = 8
_FAILURES_IN_A_ROW = 16


def analyse(library: Library, job: Job) -> None:
    """Can be cancelled and called again at any time, and then carries on."""
    for position, space in enumerate(library.spaces):
        wanting = analyses.wanting(library.catalog, space.model.id)
        if not len(wanting):
            continue
        stage = "Refining" if position else "Analysing"
        job.begin(stage, len(wanting))
        workers = min(library.cores, MOST_REFINING_WORKERS) if position else library.cores
        work = functools.partial(analyse_files, space.name)
        failures = 0
        for batch in in_batches(work, _in_turn(library, wanting), job, workers):
            done = [(photo.id, result) for photo, result in batch if isinstance(result, Analysis)]
            failures = 0 if done else failures + len(batch)
            # These files have all been read before. One that fails has changed; a run of them means the model has.
            if failures >= min(_FAILURES_IN_A_ROW, max(len(wanting), 2)) and isinstance(last := batch[-1][1], Failure):
                raise UserError(f"{stage} stopped. {last.reason}")
            with library.catalog.write():
                for photo_id, analysis in done:
                    space.index.store([photo_id], analysis)
            suggestions.refresh_photos(library, [photo_id for photo_id, _ in done])
            library.announce(Change.SUGGESTIONS)


def _in_turn(library: Library, wanting: Ints) -> Iterator[Photo]:
    """Photos on screen first. Those whose files are not as they were read are left to the next scan."""
    left = np.zeros(wanting.max() + 1, bool)
    left[wanting] = True
    for start in range(0, len(wanting), _LOOK_AHEAD):
        while True:
            candidates = dict.fromkeys([*library.first_in_line, *wanting[start : start + _LOOK_AHEAD].tolist()])
            chosen = [photo_id for photo_id in candidates if photo_id < len(left) and left[photo_id]][:_LOOK_AHEAD]
            if not chosen:
                break
            left[chosen] = False
            yield from filter(_is_unchanged, photos.each(library.catalog, chosen))


def _is_unchanged(photo: Photo) -> bool:
    try:
        stat = os.stat(photo.path)
    except OSError:
        return False
    return (stat.st_size, stat.st_mtime_ns) == (photo.size, photo.mtime_ns)
