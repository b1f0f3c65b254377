"""From SigLIP 2's vectors to calibrated log-odds for the vocabulary. `photoanno model fit` makes the numbers."""

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from photoanno.arrays import Bools, Floats, Ints
from photoanno.models.model import Analysis, Head

_PAIRS_AT_ONCE = 1 << 18
_HOPELESS = -4.0
"""Log-odds: 2%."""


@dataclass(frozen=True)
class Heads:
    """Every word has a linear head. That of a word without labelled examples is then corrected by its relatives'."""

    words: np.ndarray[Any, np.dtype[np.str_]]
    weights: Floats
    """(words, d) float16."""
    biases: Floats
    taught: Bools
    """Whether the word was learnt from labelled photos, rather than read by the text tower."""
    parents: Ints
    """The nearest broader word, which comes earlier, or -1."""
    anchors: Ints
    """The nearest broader word that was taught, or -1: a daisy is unlikely where there is no flower."""
    anchor_weight: Floats
    rivals: Ints
    """(words, k): those it is most easily mistaken for, filled up with itself. Any dog looks a bit like a beagle."""
    rival_weights: Floats
    code_weights: Floats
    """(d, c) float16."""
    code_offset: Floats
    text_centre: Floats
    """(d,): the part of a phrase's vector that says nothing about the phrase."""
    usual_photo: Floats
    """(d,): the mean vector."""
    text_calibration: Floats
    """The slope and bias from a centred phrase's cosine to log-odds, and a real word's cosine to the usual photo."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **{field.name: getattr(self, field.name) for field in fields(self)})

    @property
    def code_digest(self) -> str:
        return hashlib.sha256(self.code_weights.tobytes()).hexdigest()[:8]

    def codes(self, vectors: Floats) -> Floats:
        return vectors @ self.code_weights.astype(np.float32) + self.code_offset

    def head_for(self, text_vector: Floats) -> Head:
        """A phrase without meaning, such as "IMG_1234", is somewhat like every photo. That much is taken off."""
        slope, bias, usual_cosine = self.text_calibration.tolist()
        centred = text_vector - self.text_centre
        vagueness = max(0.0, float(centred @ self.usual_photo) - usual_cosine)
        return Head((slope * centred).astype(np.float32), bias - slope * vagueness)

    def logits(self, analysis: Analysis, words: Ints) -> Floats:
        """Applies only the heads that bear on `words`, and gives a word the same value whatever is asked with it."""
        scored = np.flatnonzero(self._raised_by[words].any(axis=0))
        groups = [np.flatnonzero(row) for row in self._raised_by[words][:, scored]]
        logits = np.empty((len(analysis), len(words)), np.float32)
        step = _PAIRS_AT_ONCE // max(len(scored), 1)
        for start in range(0, len(analysis), step):
            corrected = self._corrected(analysis[start : start + step], scored)
            for position, group in enumerate(groups):
                logits[start : start + step, position] = corrected[group].max(axis=0)
        return logits

    def _corrected(self, analysis: Analysis, words: Ints) -> Floats:
        """(words, n). Corrections stop at `_HOPELESS`, so most photos need no relative's head applied at all."""
        logits = self._linear(analysis, words)
        hopeful = np.flatnonzero((logits[~self.taught[words]] > _HOPELESS).any(axis=0))
        anchored = self.anchors[words] >= 0
        anchors, rivals = self.anchors[words[anchored]], self.rivals[words]
        relatives = np.setdiff1d(np.append(rivals, anchors), words)
        own = logits[:, hopeful]
        linear = np.vstack([own, self._linear(analysis[hopeful], relatives)])
        row = np.empty(len(self.words), np.intp)
        row[np.append(words, relatives)] = np.arange(len(linear))
        corrected = own + self.rival_weights[words, None] * shortfall(own, linear[row[rivals]])
        corrected[anchored] += self.anchor_weight * log_chance(linear[row[anchors]])
        logits[:, hopeful] = np.maximum(corrected, np.minimum(own, _HOPELESS))
        return logits

    def _linear(self, analysis: Analysis, words: Ints) -> Floats:
        """(words, n)."""
        return np.ascontiguousarray(analysis.project(self._wide_weights[words].T).T) + self.biases[words, None]

    @cached_property
    def _wide_weights(self) -> Floats:
        return self.weights.astype(np.float32)

    @cached_property
    def _raised_by(self) -> Bools:
        """(words, words): a word read from text is at least as likely as any of its kinds."""
        raised = np.eye(len(self.words), dtype=bool)
        for word, parent in reversed(list(enumerate(self.parents))):
            if parent >= 0 and not self.taught[parent]:
                raised[parent] |= raised[word]
        return raised


def shortfall(own: Floats, rivals: Floats) -> Floats:
    """How far the best rival is ahead. The rivals lie along the second axis."""
    return np.asarray(np.maximum(rivals.max(axis=1) - own, 0))


def log_chance(logits: Floats) -> Floats:
    return np.asarray(-np.logaddexp(0, -logits))
