"""From several features of a photo to the one point that the metric sees (thesis 4.3 and 5.3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from photoanno.arrays import Floats
from photoanno.learning.moments import Affine


class Embedding(Protocol):
    def embed(self, features: Sequence[Floats]) -> Floats:
        """(n, p) from one (n, width) array a feature."""


@dataclass(frozen=True)
class Concatenation:
    weights: Floats

    def embed(self, features: Sequence[Floats]) -> Floats:
        return np.hstack([feature * np.sqrt(weight) for feature, weight in zip(features, self.weights, strict=True)])


@dataclass(frozen=True)
class Kernel:
    """Equation 4.22 between photos and a few base photos, for one feature."""

    bases: Floats
    divergence: bool
    """Whether the feature interleaves a moment matrix with its inverse, which makes the distance equation 6.12."""
    rate: float = 1.0

    @classmethod
    def fit(cls, bases: Floats, divergence: bool) -> Self:
        mean = float(cls(bases, divergence).distances(bases[:500]).mean())
        return cls(bases, divergence, 1 / max(mean, 1e-6))

    def distances(self, points: Floats) -> Floats:
        duals = self._duals(points)
        distances = duals @ self.bases.T
        distances *= -2
        distances += self._base_squares
        distances += np.einsum("ij,ij->i", duals, points)[:, None]
        return np.maximum(distances, 0, out=distances)

    def __call__(self, points: Floats) -> Floats:
        return np.asarray(np.exp(self.distances(points) * np.float32(-self.rate)))

    def _duals(self, points: Floats) -> Floats:
        """The distance is the dot product of the difference of two points with the dual of that difference."""
        return points[:, np.arange(points.shape[1]) ^ 1] * np.float32(-0.5) if self.divergence else points

    @cached_property
    def _base_squares(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self._duals(self.bases), self.bases))


@dataclass(frozen=True)
class KernelSum:
    """The kernel base vector of equation 4.21, under the weighted sum of kernels of equation 5.1."""

    kernels: tuple[Kernel, ...]
    weights: Floats

    def embed(self, features: Sequence[Floats]) -> Floats:
        parts = zip(self.kernels, features, self.weights, strict=True)
        return np.asarray(sum(kernel(feature) * weight for kernel, feature, weight in parts))


@dataclass(frozen=True)
class JointKernel:
    """The kernel base vector under one kernel over all features, which is the product of theirs."""

    concatenation: Concatenation
    kernel: Kernel

    def embed(self, features: Sequence[Floats]) -> Floats:
        return self.kernel(self.concatenation.embed(features))


def kernel_components(gram: Floats) -> Affine:
    """From the bases' own base vectors, the map from base vectors to kernel PCA's space (appendix B.2).

    Every component is kept. The axes meet equation 31, so they differ from those of equation 30 by a rotation, which
    changes no metric and saves an eigenvalue problem. Being linear, the map is merged into what is learnt after it.
    """
    from scipy.linalg.lapack import dpotrf, dtrtri  # Analysis imports this module, and needs no SciPy.

    # Equal photos make the matrix singular, and the divergence kernel need not be positive definite.
    jitter, failed = 1e-4, True
    while failed:
        jitter *= 4
        factor, failed = dpotrf(gram + jitter * np.eye(len(gram)), lower=True, overwrite_a=True)
    return Affine.around(gram.mean(axis=0), dtrtri(factor, lower=True, overwrite_c=True)[0].T)


def aligned_weights(grams: Sequence[Floats], labels: Floats) -> Floats:
    """Weights, summing to 1, under which the features' (n, n) kernels best imitate the labels' own kernel.

    This is centred kernel alignment, in place of the thesis's support vector regression: it needs no iteration.
    """
    from scipy.optimize import nnls

    def centred(gram: Floats) -> Floats:
        gram = gram - gram.mean(axis=0)
        gram = gram - gram.mean(axis=1, keepdims=True)
        np.fill_diagonal(gram, 0)  # Every kernel finds a photo like itself, which says nothing.
        return np.asarray(gram.ravel())

    weights = nnls(np.column_stack([centred(gram) for gram in grams]), centred(labels @ labels.T))[0]
    weights = weights + 1e-9
    return np.asarray(weights / weights.sum(), np.float32)
