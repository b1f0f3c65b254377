"""Learns one tag from a user's decisions: a linear scorer, and how far to trust what the model already says."""

from dataclasses import dataclass

import numpy as np

from photoanno.arrays import Floats
from photoanno.learning.calibration import sigmoid
from photoanno.learning.confidence import Evidence, fit_confidence
from photoanno.learning.discriminants import Examples, Score, ccd_score, correction, paapl_score, widened

_PAAPL_SHARE, _LEAST_PAAPL_SHARE = 0.7, 0.1

_TYPICAL_SCORE = 2.5
"""Of a tagged photo, in standard deviations of the library, before the examples say otherwise."""
# Priors on the log-odds of a photo that scores like the examples, and on their growth with each standard deviation.
_LEVEL, _LEVEL_SPREAD = -0.5, 2.0
_SLOPE_BY_SEPARATION, _STEEPEST, _SLOPE_SPREAD = 0.4, 1.1, 0.2
_CAUTION = 1.0
"""Over the number of examples: the log-odds that are held back, since the fit itself is then a guess."""

_UNFOUND = 0.5
"""A new tag is expected on this many times the square root of the number of photos."""
_ACCEPTED_SHARE = 0.25
"""Accepted photos were picked by their score, so they say less about how thoroughly the library is tagged."""
_FEW = 5

_EXPECTED_AGREEMENT = 0.7
"""The share of its own expectation that a model reaches on somebody else's photos."""
_ALIKE = 0.2
"""The correlation between one user's examples of one tag, which makes each further one say less."""


@dataclass(frozen=True)
class Standing:
    """What a kind of opinion counts for."""

    worth: float
    """As how many of the user's examples, where it means the same as the user does."""
    odds: float
    """The log-odds that it does."""


TRAINED_WORD, READ_NAME = Standing(25, 2.5), Standing(10, 0)


@dataclass(frozen=True)
class Opinion:
    """The log-odds that a model gives the tag before any decision: on the examples, and on the background."""

    examples: Floats
    background: Floats
    standing: Standing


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
    agreement = _agreement(lesson, opinion) if opinion else 0.0
    coverage = coverage_of(lesson, agreement)
    evidence = _evidence(lesson, coverage)
    ones = np.ones(len(evidence.counts))

    def column(on_examples: Floats, on_background: Floats) -> Floats:
        return np.append(on_examples, on_background[examples.undecided])

    direction = shift = np.zeros_like(examples.background.mean)
    own, typical, slope, level, trust = 0 * ones, 0.0, 0.0, 0.0, 0.0
    if lesson.tagged:
        score = combined_score(examples, coverage)
        # A lone example has no others to be judged by.
        left_out = np.where(examples.has_tag & (examples.has_tag.sum() == 1), _TYPICAL_SCORE, score.examples)
        typical = float(np.append(left_out[examples.has_tag], _TYPICAL_SCORE).mean())
        direction, own = score.weights, column(left_out, score.background) - typical
        prior = np.array([np.clip(_SLOPE_BY_SEPARATION * typical, _SLOPE_SPREAD, _STEEPEST), _LEVEL])
        spread = np.array([_SLOPE_SPREAD, _LEVEL_SPREAD])
        slope, level = fit_confidence(np.column_stack([own, ones]), evidence, prior, spread)
    if opinion:
        said = column(opinion.examples, opinion.background)
        if lesson.rejected:
            change = correction(examples, opinion.examples, opinion.background)
            said, shift = said + column(change.examples, change.background), change.weights
        # The two are pooled by what each is worth, and the decisions may then move the pool a little.
        trust = agreement * opinion.standing.worth / (opinion.standing.worth + lesson.tagged)
        rest = 1 - trust
        prior, spread = np.array([trust, rest * slope, rest * level]), np.array([0.1 * trust, 0.2 * rest, 0.2 + rest])
        trust, slope, level = fit_confidence(np.column_stack([said, own, ones]), evidence, prior, spread + 1e-3)
    # A score that the evidence turns round is noise, not a sign that the least alike photos are the ones.
    trust, slope = max(trust, 0.0), max(slope, 0.01)
    level -= _CAUTION * max(1 - trust, 0) / len(examples.vectors)
    weights = (slope * direction + trust * shift).astype(np.float32)
    return Teaching(weights, float(level - slope * typical - examples.background.mean @ weights), float(trust))


def combined_score(examples: Examples, coverage: Floats) -> Score:
    """CCD is at its best on few examples. PAAPL's margin pays where there are many, and a missing tag means no."""
    best = float(coverage.max())
    score = widened(ccd_score(examples, best), examples, best)
    share = _PAAPL_SHARE * best**3 * len(examples.vectors) / (len(examples.vectors) + 10)
    if share < _LEAST_PAAPL_SHARE:
        return score
    mixed = score.plus(paapl_score(examples, score, coverage), share).standard(examples)
    return Score(mixed.weights, score.examples, score.background)


def coverage_of(lesson: Lesson, agreement: float = 0) -> Floats:
    """For each photo of the background, the chance that it would have the tag by now if it showed the word."""
    undecided = lesson.examples.undecided
    unfound = _UNFOUND * np.sqrt(lesson.undecided) + 1
    if lesson.opinion and undecided.any():
        unfound = max(unfound, agreement * lesson.undecided * sigmoid(lesson.opinion.background[undecided]).mean())
    by_hand = lesson.typed + _ACCEPTED_SHARE * lesson.accepted + min(lesson.imported, _FEW)
    return np.asarray(1 - unfound / (by_hand + unfound) * (1 - np.broadcast_to(lesson.keyworded, undecided.shape)))


def _agreement(lesson: Lesson, opinion: Opinion) -> float:
    """The chance that the model means what the user does: "Rose" may be a flower or a daughter, "zqx" anything.

    If it does, the examples score about as high as the photos that it believes in. If not, they score like any photo.
    """
    if not lesson.tagged:
        return 1.0
    mean, spread = opinion.background.mean(), max(float(opinion.background.std()), 0.5)
    believed = np.average(opinion.background, weights=sigmoid(opinion.background) + 1e-9)
    expected = max(_EXPECTED_AGREEMENT * (believed - mean) / spread, 1.0)
    said = opinion.examples[lesson.examples.has_tag]
    found = (said.mean() - mean) / spread
    independent = lesson.tagged / (1 + _ALIKE * (lesson.tagged - 1))
    chance = sigmoid(opinion.standing.odds + independent * expected * (found - expected / 2))
    return float(max(chance, sigmoid(said).mean()))  # Nothing stands out in a library that is all of one subject.


def _evidence(lesson: Lesson, coverage: Floats) -> Evidence:
    has_tag, undecided = lesson.examples.has_tag, lesson.examples.undecided
    sampled = int(undecided.sum())
    counts = np.where(has_tag, lesson.tagged / max(has_tag.sum(), 1), lesson.rejected / max((~has_tag).sum(), 1))
    return Evidence(
        np.append(has_tag, np.zeros(sampled)),
        np.append(np.ones(len(has_tag)), coverage[undecided]),
        np.append(counts, np.full(sampled, lesson.undecided / max(sampled, 1))),
    )
