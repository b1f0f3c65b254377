"""From raw scores to log-odds that mean what they say, word by word."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from photoanno.arrays import Bools, Floats

_SHARED_PAIRS = 1_000_000
_NEWTON_STEPS = 50


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def soft_logit(shares: Floats, softness: float | Floats) -> Floats:
    """The log-odds of a share, which turn linear within `softness` of 0 and 1 and so allow any real number."""
    return np.asarray(np.arcsinh(shares / (2 * softness)) - np.arcsinh((1 - shares) / (2 * softness)), np.float32)


def fit_logistic(inputs: Floats, truth: Bools, prior: Floats, stiffness: Floats) -> Floats:
    """(k,) weights for (n, k) inputs, each drawn towards its `prior` by a Gaussian of precision `stiffness`."""

    def loss(weights: Floats) -> float:
        margins = inputs @ weights
        return float(np.logaddexp(0, margins).sum() - margins @ truth + stiffness @ (weights - prior) ** 2 / 2)

    weights, current = prior, loss(prior)
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(inputs @ weights)
        gradient = (chances - truth) @ inputs + stiffness * (weights - prior)
        step = np.linalg.solve((inputs.T * (chances * (1 - chances))) @ inputs + np.diag(stiffness), gradient)
        if gradient @ step < 1e-4:
            break
        while (lower := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, lower
    return weights


@dataclass(frozen=True)
class Calibration:
    """A logistic model for each word, which also weighs several sources of evidence against each other."""

    weights: Floats
    """(sources, words)."""
    biases: Floats

    @classmethod
    def fit(cls, evidence: Floats, truth: Bools, known: Bools | None = None, stiffness: float = 30) -> Self:
        """From (sources, n, words) evidence, on about the scale of log-odds, for photos that were left out of the fit.

        One model is first fitted to all words. A word moves away from it only as far as its own photos justify.
        """
        known = np.ones_like(truth) if known is None else known
        sources, count, words = evidence.shape
        shares = ((truth & known).sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
        base_odds = np.log(shares / (1 - shares))
        stride = -(-count * words // _SHARED_PAIRS)
        rows, columns = np.nonzero(known[::stride])
        pooled = np.column_stack([evidence[:, rows * stride, columns].T, base_odds[columns], np.ones(len(rows))])
        even = np.append(np.full(sources, 1 / sources), [0, 0])
        shared = fit_logistic(pooled, truth[rows * stride, columns], even, np.ones(sources + 2))
        fitted = np.empty((sources + 1, words))
        for word, rows in enumerate(known.T):
            own, right = evidence[:, rows, word].T.astype(float), truth[rows, word]
            # Turning about a typical true photo keeps a change of slope from acting as a change of level.
            pivot = own[right].mean(axis=0) if right.any() else np.zeros(sources)
            prior = np.append(shared[:sources], shared[:sources] @ pivot + shared[-2] * base_odds[word] + shared[-1])
            inputs = np.column_stack([own - pivot, np.ones(len(own))])
            fitted[:, word] = fit_logistic(inputs, right, prior, np.append(np.full(sources, stiffness), stiffness / 6))
            fitted[-1, word] -= fitted[:-1, word] @ pivot
        return cls(fitted[:-1].astype(np.float32), fitted[-1].astype(np.float32))

    def logits(self, evidence: Floats) -> Floats:
        """(n, words)."""
        return np.asarray(np.einsum("snw,sw->nw", evidence, self.weights) + self.biases, np.float32)
