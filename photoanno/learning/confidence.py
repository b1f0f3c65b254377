"""Calibration from a library's decisions, in which most photos that show a word have never been tagged with it."""

from dataclasses import dataclass

import numpy as np

from photoanno.arrays import Floats
from photoanno.learning.calibration import sigmoid

_STEPS = 30


@dataclass(frozen=True)
class Evidence:
    """What is known of n photos. A photo that was never answered for says "no" only as far as its `coverage`."""

    tagged: Floats
    """(n,): 1 where the photo has the tag, else 0."""
    coverage: Floats
    """(n,): the chance that it would have the tag by now if it showed the word; 1 for a photo that was answered for."""
    counts: Floats
    """(n,): how many of the library's photos it stands for."""


def fit_confidence(inputs: Floats, evidence: Evidence, prior: Floats, spread: Floats) -> Floats:
    """(k,) weights that turn (n, k) inputs into log-odds, where P(tagged) = coverage * P(shows the word).

    Each weight has a Gaussian prior with this mean and spread, which is what makes few examples cautious.
    """
    tagged, coverage, counts = evidence.tagged, evidence.coverage, evidence.counts
    stiffness = 1 / spread**2

    def loss(weights: Floats) -> float:
        logits = inputs @ weights
        chances = np.where(tagged > 0, sigmoid(logits), sigmoid(-logits) * coverage + (1 - coverage))
        return float(stiffness @ (weights - prior) ** 2 / 2 - counts @ np.log(chances + 1e-30))

    weights, current = prior, loss(prior)
    for _ in range(_STEPS):
        shows = sigmoid(inputs @ weights)
        doubt = counts * (1 - shows) / (1 - coverage * shows + 1e-12)
        gradient = (doubt * (coverage * shows - tagged)) @ inputs + stiffness * (weights - prior)
        information = (inputs.T * (doubt * coverage * shows * (1 - shows))) @ inputs + np.diag(stiffness)
        step = np.linalg.solve(information, gradient)
        if gradient @ step < 1e-3:
            break
        while (lower := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, lower
    return weights
