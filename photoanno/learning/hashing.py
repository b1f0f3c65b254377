"""Binary codes whose Hamming distance stands in for Euclidean distance (thesis, appendix E).

A code is a row of uint64. Points are (n, d), with mean near 0.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from photoanno.arrays import Bools, Floats, Ints

Codes = NDArray[np.uint64]

_WORDS_IN_CACHE = 131_072
_WORDS_A_BYTE = 3
"""Their counts add up without overflow in 8 bits, which is much faster than widening each."""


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
    step = _WORDS_IN_CACHE // len(query)
    for start in range(0, len(codes), step):
        counts = np.bitwise_count(np.bitwise_xor(codes[start : start + step].T, query[:, None], order="C"))
        for first in range(0, len(counts), _WORDS_A_BYTE):
            distances[start : start + step] += functools.reduce(np.add, counts[first : first + _WORDS_A_BYTE])
    return distances


def hamming_nearest(codes: Codes, query: Codes, count: int) -> tuple[Ints, Ints]:
    """The rows of the `count` nearest codes and their distances, nearest first, ties by row."""
    rows, distances = np.empty(0, np.int64), np.empty(0, np.uint16)
    step = _WORDS_IN_CACHE // len(query)
    for start in range(0, len(codes), step):
        block = hamming_distances(codes[start : start + step], query)
        # The nearest so far bound the answer, so most blocks have nothing to add.
        bound = distances[-1] if 0 < count == len(rows) else np.iinfo(np.uint16).max
        if block.min() < bound:
            near = np.flatnonzero(block < bound)
            rows, distances = np.append(rows, near + start), np.append(distances, block[near])
            best = np.argsort(distances, kind="stable")[:count]
            rows, distances = rows[best], distances[best]
    return rows, distances
