"""The log-odds that each photo shows a tag or a phrase, as one array indexed by photo id."""

from collections.abc import Iterator, Sequence

import numpy as np

from photoanno.arrays import Bools, Floats
from photoanno.catalog import filters
from photoanno.catalog.catalog import Catalog
from photoanno.catalog.tag_tree import TagTree
from photoanno.jobs import Job
from photoanno.models.model import Analysis, Head
from photoanno.models.scorer import Scorer
from photoanno.search.shelf import Shelf
from photoanno.search.space import Space


def of_tags(
    tag_ids: list[int], spaces: Sequence[Space], catalog: Catalog, shelf: Shelf, tree: TagTree, job: Job
) -> Floats | None:
    """For the likeliest of the tags. None where no space can score any of them, or anything below them."""
    logits = None
    for space in spaces:
        scorer = space.scorer
        if not (scored := _topmost_known(scorer, tree, tag_ids)):
            continue
        if logits is None:
            logits = np.full(shelf.size, -np.inf, np.float32)
        # A photo does not count for "Pets" on the strength of a "Rex" that the user has rejected.
        refused = [shelf.standing_for(filters.decided(catalog, [tag_id], confirmed=False)) for tag_id in scored]
        for ids, present, analysis in _pieces(space, shelf, job):
            each = scorer.logits(analysis, scored)
            for column, photo_ids in enumerate(refused):
                if len(photo_ids):
                    each[photo_ids[(photo_ids >= ids.start) & (photo_ids < ids.stop)] - ids.start, column] = -np.inf
            np.copyto(logits[ids], each[:, 0] if len(scored) == 1 else each.max(axis=1), where=present)
    return logits


def of_phrase(head: Head, space: Space, shelf: Shelf, job: Job) -> Floats:
    """Minus infinity for the photos that this space has not analysed."""
    logits = np.full(shelf.size, -np.inf, np.float32)
    for ids, present, analysis in _pieces(space, shelf, job):
        np.copyto(logits[ids], head.logits(analysis), where=present)
    return logits


def _pieces(space: Space, shelf: Shelf, job: Job) -> Iterator[tuple[slice, Bools, Analysis]]:
    for segment in space.index.segments():
        job.checkpoint()
        ids, rows = segment.span(shelf.size)
        if rows.stop:
            yield ids, segment.present[rows], segment.analysis[rows]


def _topmost_known(scorer: Scorer, tree: TagTree, tag_ids: list[int]) -> list[int]:
    found, left = [], list(tag_ids)
    for tag_id in left:
        if scorer.knows(tag_id):
            found.append(tag_id)
        else:
            left += tree.children(tag_id)
    return list(dict.fromkeys(found))
