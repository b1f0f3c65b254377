"""Principal components of vectors too long for a covariance matrix, from a few passes over them."""

from collections.abc import Callable, Iterable

import numpy as np

from photoanno.arrays import Floats
from photoanno.learning.moments import Affine

_PASSES = 3
_SPARE_AXES = 32


def fit_reduction(read: Callable[[], Iterable[Floats]], size: int, whiten: float, standardise: bool = False) -> Affine:
    """The map to `size` components or fewer, each divided by its spread to the power `whiten`, of mean square 1 in all.

    `read` gives the vectors in blocks of rows, anew at each call. Memory does not grow with their number.
    """
    count, sums = 0, np.zeros((2, 1))
    for block in read():
        count += len(block)
        sums = sums + np.array([block.sum(axis=0, dtype=float), np.einsum("ij,ij->j", block, block, dtype=float)])
    mean = sums[0] / count
    spreads = np.sqrt(np.maximum(sums[1] / count - mean**2, 0))
    scales = (1 / (spreads + 1e-3 * spreads.mean() + 1e-12) if standardise else np.ones_like(mean))[:, None]

    def covariance_times(axes: Floats) -> Floats:
        product, scaled = np.zeros(axes.shape), (axes * scales).astype(np.float32)
        for block in read():
            centred = block - mean.astype(np.float32)
            product += centred.T @ (centred @ scaled)
        return np.asarray(product * scales / count)

    width = min(size + _SPARE_AXES, len(mean), count)
    image = covariance_times(np.random.default_rng(0).standard_normal((len(mean), width)))
    for _ in range(_PASSES - 1):
        basis = np.linalg.qr(image)[0]
        image = covariance_times(basis)
    variances, rotation = np.linalg.eigh(basis.T @ image)
    variances, axes = np.maximum(variances[::-1][:size], 0), basis @ rotation[:, ::-1][:, :size]
    gains = (variances + 1e-7 * variances[0] + 1e-12) ** (-whiten / 2)
    gains /= np.sqrt(max(variances @ gains**2, 1e-6))
    return Affine.around(mean, axes * scales * gains)
