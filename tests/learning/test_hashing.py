import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photoanno.learning.hashing import (
    RandomHasher,
    SignHasher,
    SpectralHasher,
    hamming_distances,
    hamming_nearest,
    pack,
)


def bits_of(codes, count):
    return np.unpackbits(codes.view(np.uint8), axis=1)[:, :count]


@given(st.sampled_from([0, 1, 50, 17_000]), st.integers(1, 130), st.integers(0, 70), st.sampled_from("CF"))
def test_the_nearest_codes_are_those_of_a_full_sort(rows, bits, count, order):
    table = np.random.default_rng(bits).integers(0, 2, (rows + 1, bits), dtype=bool)
    codes, distances = np.asarray(pack(table), order=order), (table[1:] != table[0]).sum(axis=1)
    found, found_distances = hamming_nearest(codes[1:], codes[0], count)
    assert found.tolist() == distances.argsort(kind="stable")[:count].tolist()
    assert found_distances.tolist() == distances[found].tolist()


def test_sign_codes_stop_at_the_dimensions():
    points = np.array([[1, -2, 3.0]])
    assert bits_of(SignHasher.fit(points, 64).encode(points), 4).tolist() == [[1, 0, 1, 0]]


@pytest.mark.parametrize("degrees", [10, 60, 150])
def test_random_codes_differ_in_proportion_to_the_angle(degrees):
    points = np.array([[1, 0, 0], [np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0]])
    codes = RandomHasher.fit(points, 4096).encode(points)
    assert hamming_distances(codes, codes[0])[1] / 4096 == pytest.approx(degrees / 180, abs=0.02)


def test_spectral_codes_halve_the_long_side_first_and_are_balanced():
    points = np.random.default_rng(0).uniform([-1, -3.5], [1, 3.5], (4000, 2))
    hasher = SpectralHasher.fit(points, 4)
    bits = bits_of(hasher.encode(points), 4)
    assert hasher.axes.tolist() == [1, 1, 1, 0]
    assert np.mean(bits[:, 0] == (points[:, 1] < 0)) > 0.99
    assert bits.mean(axis=0) == pytest.approx([0.5] * 4, abs=0.03)
