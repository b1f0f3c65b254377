"""Keeps the suggestion rows current, and reads them."""

import numpy as np

from photoanno.catalog import suggestions
from photoanno.catalog.database import Ids
from photoanno.catalog.suggestions import Suggestion
from photoanno.library.library import Library

_LEAST_STORED = 0.2


def refresh_photos(library: Library, photo_ids: Ids) -> None:
    """After photos have been analysed."""
    ids = np.asarray(photo_ids, np.int64)
    rows: dict[int, list[Suggestion]] = {}
    for space in library.spaces:
        tags = space.scorer.tags
        for positions, analysis in space.index.lookup(ids):
            confidences = 1 / (1 + np.exp(-space.scorer.logits(analysis, tags)))
            for photo_id, row in zip(ids[positions].tolist(), confidences, strict=True):
                likely = np.flatnonzero(row >= _LEAST_STORED)
                rows[photo_id] = [Suggestion(photo_id, tags[i], float(row[i]), space.model.id) for i in likely]
    suggestions.replace(library.catalog, ids, [row for found in rows.values() for row in found])


def shown(library: Library, photo_ids: Ids) -> list[Suggestion]:
    """What the user is offered for these photos, best first."""
    return suggestions.waiting(library.catalog, photo_ids, library.settings.threshold)
