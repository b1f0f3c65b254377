"""Scores tags, rather than a model's words."""

from collections.abc import Mapping, Sequence

import numpy as np

from photoanno.arrays import Floats
from photoanno.models.model import Analysis, Model
from photoanno.names import fold


class Scorer:
    def __init__(self, model: Model, word_tags: Mapping[str, int]) -> None:
        self.model = model
        self._words = {word_tags[fold(word)]: index for index, word in enumerate(model.words)}

    @property
    def tags(self) -> list[int]:
        """The tags that it can score."""
        return list(self._words)

    def knows(self, tag_id: int) -> bool:
        return tag_id in self._words

    def logits(self, analysis: Analysis, tag_ids: Sequence[int]) -> Floats:
        """(n, len(tag_ids)): calibrated log-odds, for tags that it knows."""
        return self.model.logits(analysis, np.array([self._words[tag_id] for tag_id in tag_ids], np.int64))
