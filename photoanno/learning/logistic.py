"""Logistic regression for many words at once, each drawn towards weights of its own."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from photoanno.arrays import Bools, Floats, Ints

_SCALE = 10
"""Brings unit vectors to where their weights and the levels need steps of a like size."""
_LEVEL_STIFFNESS = 0.01


def fit_near_prior(
    vectors: Floats, groups: Ints, present: Bools, known: Bools, prior: Floats, stiffness: float, steps: int
) -> tuple[Floats, Floats]:
    """(words, d) weights near `prior`, and (groups, words) levels, from (n, d) centred vectors and (n, words) masks.

    Each group of photos has levels of its own, so that the weights need not learn which group labels more freely.
    """
    members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
    inputs = np.column_stack([vectors * _SCALE, members]).astype(np.float32)
    shares = (members.T @ (present & known) + 0.5) / (members.T @ known + 1)
    start = np.vstack([prior.T / _SCALE, np.log(shares / (1 - shares))])
    stiffnesses = np.repeat([stiffness * _SCALE**2, _LEVEL_STIFFNESS], [vectors.shape[1], members.shape[1]])[:, None]

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(start.shape)
        errors = (expit(inputs @ weights.astype(np.float32)) - present) * known
        pull = stiffnesses * (weights - start)
        misfit = -np.log(1 - np.abs(errors) + 1e-9).sum(dtype=float)
        return float(misfit + np.sum(pull * (weights - start)) / 2), (inputs.T @ errors + pull).ravel()

    fitted = minimize(loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": steps})
    weights, levels = np.split(fitted.x.reshape(start.shape), [vectors.shape[1]])
    return weights.T * _SCALE, levels
