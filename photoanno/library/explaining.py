"""Answers "Why?" for a suggestion."""

from dataclasses import dataclass

import numpy as np

from photoanno.catalog import decisions, photos, suggestions
from photoanno.catalog.suggestions import Source
from photoanno.library.library import Library
from photoanno.search.sample import analysed_ids, gather, thinned

_SHOWN = 6
_MOST_COMPARED = 5000
_TEXTS = {
    Source.MODEL: "The model has learned “{}” from public photos. Your answers will teach it your own.",
    Source.NAME: "It looks like what the model reads in the name “{}”. Your answers will teach it what you mean.",
    Source.LEARNED: "It looks like photos that you tagged “{}”.",
    Source.FOLDER: "The name of its folder speaks of “{}”.",
    Source.FILE_NAME: "Its file name speaks of “{}”.",
    Source.CAPTION: "Its title or caption speaks of “{}”.",
}


@dataclass(frozen=True)
class Reason:
    text: str
    """One or two plain sentences."""
    photo_ids: list[int]
    """The user's own photos with this tag that are most like it, the closest first."""


def why(library: Library, photo_id: int, tag_id: int) -> Reason:
    tree = library.tag_tree()
    source = suggestions.source_of(library.catalog, photo_id, tag_id) or library.spaces[-1].scorer.source(tag_id)
    closest = _closest(library, photo_id, tree.family([tag_id])) if source is Source.LEARNED else []
    return Reason(_TEXTS[source].format(tree[tag_id].name), closest)


def _closest(library: Library, photo_id: int, tag_ids: list[int]) -> list[int]:
    hidden = np.append(photos.hidden(library.catalog, stacked=library.stack_pairs), photo_id)
    tagged = np.setdiff1d(decisions.tagged(library.catalog, tag_ids), hidden)
    for space in reversed(library.spaces):
        analysed = analysed_ids(space.index)
        candidates = thinned(tagged[np.isin(tagged, analysed)], _MOST_COMPARED)
        if len(candidates) and photo_id in analysed:
            vectors = gather(space.index, np.append(candidates, photo_id)).vectors()
            return list(candidates[np.argsort(-(vectors[:-1] @ vectors[-1]))[:_SHOWN]].tolist())
    return []
