"""Puts one tag's decisions before the learner, with one model's stored vectors."""

import numpy as np

from photoanno.catalog import analyses, teachings
from photoanno.catalog.suggestions import Source
from photoanno.catalog.tag_tree import TagTree
from photoanno.catalog.tags import holds_names
from photoanno.catalog.teachings import Decided, Stored
from photoanno.learning.discriminants import Examples
from photoanno.learning.personal import READ_NAME, TRAINED_WORD, Lesson, Opinion, Teaching, teach
from photoanno.library.library import Library
from photoanno.models.model import Head
from photoanno.search.sample import Sample, draw, gather, thinned
from photoanno.search.space import Space

_MOST_TAGGED, _MOST_REJECTED = 500, 300
_FEWEST_WHILE_REFINING = 3
_NAME_USEFUL_UP_TO = 50
_NAME_CAUTION = 0.3
"""In log-odds: a name may mean something else to the user."""
_GROWTH, _GROWTH_WHILE_REFINING = 1.25, 1.05


class Teacher:
    """Learns tags in one space, which has to hold at least one analysis."""

    def __init__(self, library: Library, space: Space, tree: TagTree) -> None:
        self._catalog, self._space, self._tree = library.catalog, space, tree
        serial = analyses.last_serial(library.catalog, space.model.id)
        if space.sample is None or space.sample.serial != serial:
            space.sample = draw(space.index, serial)
        self._sample: Sample = space.sample
        self._keyworded = np.isin(
            self._sample.photo_ids, teachings.keyworded_among(self._catalog, self._sample.photo_ids)
        )

    def learn(self, tag_id: int, stamp: str, every: Decided | None) -> Stored:
        """`every` is None for a tag that has no decision of its own."""
        analysed = self._sample.analysed
        if every is None:
            name = None if self._tree.children(tag_id) else self._read_name(tag_id)  # Not a mere heading.
            if name is None:
                return Stored(tag_id, stamp, None)
            return _stored(tag_id, stamp, None, Source.NAME, Teaching(name.weights, name.bias))
        decided = Decided(*(ids[np.isin(ids, analysed, kind="table")] for ids in every))
        tagged, all_tagged = sum(map(len, decided[:3])), sum(map(len, every[:3]))
        complete = sum(map(len, decided)) == sum(map(len, every))
        teaching = None
        if tagged >= min(all_tagged, _FEWEST_WHILE_REFINING) and any(map(len, decided)):
            teaching = self._teach(tag_id, decided)
        if teaching is None:
            return Stored(tag_id, stamp, None if complete else len(analysed) + 1)
        due = int(len(analysed) * (_GROWTH if complete else _GROWTH_WHILE_REFINING)) + 1
        only_corrected = Source.MODEL if tag_id in self._space.scorer.words else Source.NAME
        return _stored(tag_id, stamp, due, Source.LEARNED if tagged else only_corrected, teaching)

    def _teach(self, tag_id: int, decided: Decided) -> Teaching | None:
        sample, model = self._sample, self._space.model
        tagged = np.sort(np.concatenate(decided[:3]))
        chosen = thinned(tagged, _MOST_TAGGED), thinned(decided.rejected, _MOST_REJECTED)
        analysis = gather(self._space.index, np.concatenate(chosen))
        name = opinion = None
        if (word := self._space.scorer.words.get(tag_id)) is not None:
            said = (model.logits(part, np.array([word]))[:, 0] for part in (analysis, sample.analysis))
            opinion = Opinion(next(said), next(said), TRAINED_WORD)
        elif len(tagged) <= _NAME_USEFUL_UP_TO and (name := self._read_name(tag_id)):
            opinion = Opinion(name.logits(analysis), name.logits(sample.analysis), READ_NAME)
        if not len(tagged) and opinion is None:
            return None
        has_tag = np.arange(len(analysis)) < len(chosen[0])
        undecided = ~np.isin(sample.photo_ids, np.concatenate(decided), kind="table")
        teaching = teach(
            Lesson(
                Examples(sample.background, analysis.vectors() - sample.background.mean, has_tag, undecided),
                *(len(decided.typed), len(decided.accepted), len(decided.imported), len(decided.rejected)),
                undecided=len(sample.analysed) - sum(map(len, decided)),
                keyworded=self._keyworded,
                opinion=opinion,
            )
        )
        if name is None:
            return teaching
        weights, bias = teaching.weights + teaching.trust * name.weights, teaching.bias + teaching.trust * name.bias
        return Teaching(weights, bias, 0, teaching.ceiling)

    def _read_name(self, tag_id: int) -> Head | None:
        """No model knows what Anna looks like, or 2019."""
        tag, path = self._tree[tag_id], self._tree.path(tag_id)
        if tag_id in self._space.scorer.words or not tag.listed or holds_names(path[:-1]):
            return None
        name = self._space.model.read(tag.name) if any(map(str.isalpha, tag.name)) else None
        return name and Head(name.weights, name.bias - _NAME_CAUTION)


def _stored(tag_id: int, stamp: str, due: int | None, source: Source, teaching: Teaching) -> Stored:
    weights = teaching.weights.astype(np.float32).tobytes()
    return Stored(tag_id, stamp, due, source, weights, teaching.bias, teaching.trust, teaching.ceiling)
