"""Binary codes whose Hamming distance stands in for Euclidean distance (thesis, appendix E).

A code is a row of uint64. Points are (n, d), with mean near 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from photoanno.arrays import Bools, Floats, Ints

Codes = NDArray[np.uint64]

_ROWS_IN_CACHE = 16_384


class Hasher(Protocol):
    def encode(self, points: Floats) -> Codes:
        """(n, ceil(bits / 64))."""


@dataclass(frozen=True)
class SignHasher:
    """The sign of each leading dimension, so never more bits than dimensions."""

    bits: int

    @classmethod
    def fit(cls, points: Floats, bits: int) -> Self:
        return cls(min(bits, points.shape[1]))

    def encode(self, points: Floats) -> Codes:
        return pack(points[:, : self.bits] > 0)


@dataclass(frozen=True)
class RandomHasher:
    """Locality-sensitive hashing, equation 33 with b = 0: a bit differs with probability angle / pi."""

    planes: Floats

    @classmethod
    def fit(cls, points: Floats, bits: int) -> Self:
        """Reads only the points' width. Planes come in orthogonal sets, which lowers the estimate's variance."""
        random, width = np.random.default_rng(0), points.shape[1]
        sets = [random.standard_normal((width, min(width, bits - done))) for done in range(0, bits, width)]
        return cls(np.hstack([np.linalg.qr(planes)[0] for planes in sets]).astype(np.float32))

    def encode(self, points: Floats) -> Codes:
        return pack(np.asarray(points, np.float32) @ self.planes > 0)


@dataclass(frozen=True)
class SpectralHasher:
    """The signs of the slowest cosines over the box around uncorrelated points (Weiss, Torralba and Fergus)."""

    axes: Ints
    """(bits,): the dimension that each bit reads."""
    starts: Floats
    frequencies: Floats

    @classmethod
    def fit(cls, points: Floats, bits: int) -> Self:
        low, high = points.min(axis=0).astype(np.float32), points.max(axis=0).astype(np.float32)
        frequencies = np.arange(1, bits + 1)[:, None] * np.pi / np.maximum(high - low, 1e-9)
        modes, axes = np.unravel_index(np.argsort(frequencies, axis=None, kind="stable")[:bits], frequencies.shape)
        return cls(axes, low[axes], frequencies[modes, axes].astype(np.float32))

    def encode(self, points: Floats) -> Codes:
        return pack(np.cos((points[:, self.axes] - self.starts) * self.frequencies) > 0)


HASHERS: dict[str, Callable[[Floats, int], Hasher]] = {
    "sign": SignHasher.fit,
    "lsh": RandomHasher.fit,
    "spectral": SpectralHasher.fit,
}


def pack(bits: Bools) -> Codes:
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)


def hamming_distances(codes: Codes, query: Codes) -> NDArray[np.uint16]:
    """(n,) from (n, words) codes and one (words,) query. About twice as fast when `codes` is in Fortran order."""
    distances = np.zeros(len(codes), np.uint16)
    differing, counts = np.empty(_ROWS_IN_CACHE, np.uint64), np.empty(_ROWS_IN_CACHE, np.uint8)
    for start in range(0, len(codes), _ROWS_IN_CACHE):
        block, totals = codes[start : start + _ROWS_IN_CACHE], distances[start : start + _ROWS_IN_CACHE]
        for column, word in zip(block.T, query, strict=True):
            np.bitwise_xor(column, word, out=differing[: len(block)])
            totals += np.bitwise_count(differing[: len(block)], out=counts[: len(block)])
    return distances


def hamming_nearest(codes: Codes, query: Codes, count: int) -> tuple[Ints, Ints]:
    """The rows of the `count` nearest codes and their distances, nearest first, ties by row."""
    distances = hamming_distances(codes, query)
    # Any `count` codes bound the answer, so a sample spares a partition of them all.
    sample = distances[:: max(1, min(64, len(codes) // max(4 * count, 1)))]
    bound = np.partition(sample, count - 1)[count - 1] if 0 < count < len(sample) else np.iinfo(np.uint16).max
    near = np.flatnonzero(distances <= bound)
    rows = near[np.argsort(distances[near], kind="stable")[:count]]
    return rows, distances[rows]
