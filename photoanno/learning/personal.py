"""Learns one tag from a user's decisions: a linear scorer, and how far to trust what the model already says."""

from dataclasses import dataclass

import numpy as np

from photoanno.arrays import Floats
from photoanno.learning.calibration import sigmoid
from photoanno.learning.confidence import Evidence, fit_confidence
from photoanno.learning.discriminants import Examples, Score, ccd_score, correction, paapl_score, widened

WORD_WORTH = 30.0
"""As how many examples a word that the model was trained on counts."""
NAME_WORTH = 4.0
"""The same for what a text model reads in the tag's name."""

_PAAPL_FROM = 10
_PAAPL_HALF_SHARE_AT = 50

# Priors, as (mean, spread), on the log-odds of a photo that scores like a typical example, and on their growth with
# each standard deviation of the score.
_LEVEL, _SLOPE = (-0.5, 2.0), (1.5, 0.5)
_TYPICAL_SCORE = 2.5
_UNFOUND = 1.0
"""A new tag is expected on this many times the square root of the number of photos."""
_ACCEPTED_SHARE = 0.25
"""Accepted photos were picked by their score, so they say less about how thoroughly the library is tagged."""


@dataclass(frozen=True)
class Opinion:
    """The log-odds that a model gives the tag before any decision: on the examples, and on the background."""

    examples: Floats
    background: Floats
    worth: float


@dataclass(frozen=True)
class Lesson:
    examples: Examples
    """All the decided photos, or an even share of the tagged and of the rejected ones."""
    typed: int
    accepted: int
    imported: int
    rejected: int
    undecided: int
    """These five count the whole library's photos."""
    keyworded: Floats | float = 0.0
    """For each photo of the background, the chance that it would have arrived with this tag if it showed the word."""
    opinion: Opinion | None = None

    @property
    def tagged(self) -> int:
        return self.typed + self.accepted + self.imported


@dataclass(frozen=True)
class Teaching:
    """The log-odds are `vector @ weights + bias + trust * opinion`."""

    weights: Floats
    bias: float
    trust: float


def teach(lesson: Lesson) -> Teaching:
    """Needs a tagged photo, or an opinion and a rejected one."""
    examples, opinion = lesson.examples, lesson.opinion
    trust = _trust(lesson, opinion) if opinion else 0.0
    evidence = _evidence(lesson, trust)
    ones = np.ones(len(evidence.counts))

    def column(on_examples: Floats, on_background: Floats) -> Floats:
        return np.append(on_examples, on_background[examples.undecided])

    direction, own, pivot, slope, level = np.zeros_like(examples.background.mean), 0 * ones, 0.0, 0.0, 0.0
    if lesson.tagged:
        score = combined_score(examples)
        left_out = score.examples[examples.has_tag]
        if len(left_out) == 1:  # A lone example has no others to be judged by.
            left_out = score.examples[examples.has_tag] = np.array([_TYPICAL_SCORE])
        pivot = float((left_out.sum() + _TYPICAL_SCORE) / (len(left_out) + 1))
        direction, own = score.weights, column(score.examples, score.background) - pivot
        slope, level = fit_confidence(np.column_stack([own, ones]), evidence, *np.array([_SLOPE, _LEVEL]).T)
    shift = np.zeros_like(direction)
    if opinion:
        said = column(opinion.examples, opinion.background)
        if lesson.rejected:
            change = correction(examples, opinion.examples, opinion.background)
            said, shift = said + column(change.examples, change.background), change.weights
        rest = 1 - trust
        prior, spread = np.array([trust, rest * slope, rest * level]), np.array([0.15 * trust + 1e-3, 0.2, 0.3 + rest])
        trust, slope, level = fit_confidence(np.column_stack([said, own, ones]), evidence, prior, spread)
    # A score that the evidence turns round is noise, not a sign that the least alike photos are the ones.
    trust, slope = max(trust, 0.0), max(slope, 0.01)
    weights = (slope * direction + trust * shift).astype(np.float32)
    return Teaching(weights, float(level - slope * pivot - examples.background.mean @ weights), float(trust))


def combined_score(examples: Examples) -> Score:
    """CCD is at its best on few examples, and PAAPL's margin pays once there are many."""
    score = widened(ccd_score(examples), examples)
    if (count := len(examples.vectors)) < _PAAPL_FROM:
        return score
    share = count / (count + _PAAPL_HALF_SHARE_AT)
    mixed = score.plus(paapl_score(examples, score), share).standard(examples)
    return Score(mixed.weights, score.examples, mixed.background)


def _trust(lesson: Lesson, opinion: Opinion) -> float:
    """A name may be meaningless, or mean something else: "Rose" is trusted only if her photos look like roses."""
    if not lesson.tagged:
        return 1.0
    standing = opinion.examples[lesson.examples.has_tag] - opinion.background.mean()
    standing = standing / max(float(opinion.background.std()), 0.5)
    by_rank = sigmoid(4 * ((standing.sum() + 1.5) / (len(standing) + 1) - 0.8))
    by_confidence = sigmoid(opinion.examples[lesson.examples.has_tag]).mean()  # For a word that most photos show.
    return float(max(by_rank, by_confidence) * opinion.worth / (opinion.worth + lesson.tagged))


def _evidence(lesson: Lesson, trust: float) -> Evidence:
    has_tag, undecided = lesson.examples.has_tag, lesson.examples.undecided
    sampled = int(undecided.sum())
    each = lesson.undecided / max(sampled, 1)
    unfound = _UNFOUND * np.sqrt(lesson.undecided) + 1
    if lesson.opinion:
        unfound = max(unfound, trust * each * sigmoid(lesson.opinion.background[undecided]).sum())
    by_hand = lesson.typed + _ACCEPTED_SHARE * lesson.accepted + min(lesson.imported, 5)
    coverage = 1 - unfound / (by_hand + unfound) * (1 - np.broadcast_to(lesson.keyworded, undecided.shape)[undecided])
    counts = np.where(has_tag, lesson.tagged / max(has_tag.sum(), 1), lesson.rejected / max((~has_tag).sum(), 1))
    return Evidence(
        np.append(has_tag, np.zeros(sampled)),
        np.append(np.ones(len(has_tag)), coverage),
        np.append(counts, np.full(sampled, each)),
    )
