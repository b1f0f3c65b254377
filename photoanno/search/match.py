"""How well every photo answers a part of a query, and how the parts combine."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from photoanno.arrays import Bools, Floats

WORD_CUT = (0.08, 0.3)
"""The confidence at which results stop is half the best photo's, kept within these bounds."""
PHRASE_CUT = (0.2, 0.5)
"""Higher, because a photo that fits half of a phrase gets a fair confidence."""
_SUREST_LOGIT = 30
"""Keeps every guess below a confirmed tag."""


@dataclass(frozen=True)
class Match:
    """Arrays indexed by photo id."""

    relevant: Bools
    scores: Floats | None = None
    """Log-probabilities: 0 where certain, and minus infinity where ruled out. None where `relevant` says it all."""

    @classmethod
    def of_logits(cls, logits: Floats, listed: Bools, cut: tuple[float, float]) -> Self:
        scores = np.negative(np.minimum(logits, _SUREST_LOGIT))
        with np.errstate(over="ignore"):
            np.exp(scores, out=scores)
        np.negative(np.log1p(scores, out=scores), out=scores)
        least = np.clip(np.exp(scores.max(where=listed, initial=-np.inf)) / 2, *cut)
        return cls(scores >= np.log(least), scores)

    def log_probabilities(self) -> Floats:
        return np.where(self.relevant, np.float32(0), np.float32(-np.inf)) if self.scores is None else self.scores

    def possible(self) -> Bools:
        return self.relevant if self.scores is None else self.scores > -np.inf

    def supported(self, photos: Bools, strength: float) -> "Match":
        """With independent evidence that these photos match, which alone would give this probability."""
        if not photos.any():
            return self
        scores = self.log_probabilities().copy()
        scores[photos] = np.log1p(np.expm1(scores[photos]) * np.float32(1 - strength))
        return Match(self.relevant | photos, scores)

    def decided(self, confirmed: Bools, rejected: Bools) -> "Match":
        """The user's word overrules all else. A photo with "Rex" shows a "pet", even if it once refused that word."""
        relevant = self.relevant & ~rejected | confirmed
        if self.scores is None:
            return Match(relevant)
        scores = self.scores.copy()
        scores[np.flatnonzero(rejected)], scores[np.flatnonzero(confirmed)] = -np.inf, 0
        return Match(relevant, scores)

    def __and__(self, other: "Match") -> "Match":
        """The product of the words' likelihoods (thesis 4.5)."""
        exact = self.scores is None and other.scores is None
        return Match(
            self.relevant & other.relevant, None if exact else self.log_probabilities() + other.log_probabilities()
        )

    def __or__(self, other: "Match") -> "Match":
        if self.scores is None and other.scores is None:
            return Match(self.relevant | other.relevant)
        return Match(self.relevant | other.relevant, np.maximum(self.log_probabilities(), other.log_probabilities()))

    def __invert__(self) -> "Match":
        if self.scores is None:
            return Match(~self.relevant)
        with np.errstate(divide="ignore"):  # A mere chance of people in a photo is no reason to hide it.
            return Match(~self.relevant | (self.scores < np.log(0.5)), np.log(-np.expm1(self.scores)))
