import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from photoanno.learning.embedding import (
    Concatenation,
    JointKernel,
    Kernel,
    KernelSum,
    aligned_weights,
    kernel_components,
)
from photoanno.learning.reduction import fit_reduction

RANDOM = np.random.default_rng(0)
FIRST, SECOND = RANDOM.standard_normal((2, 60, 6), np.float32)
WEIGHTS = np.float32([0.3, 0.7])


def test_kernels_are_summed_or_multiplied():
    one, other = (cdist(points[40:], points[:40], "sqeuclidean") for points in (FIRST, SECOND))
    summed = KernelSum((Kernel(FIRST[:40], False, 0.1), Kernel(SECOND[:40], False, 0.2)), WEIGHTS)
    expected = 0.3 * np.exp(-0.1 * one) + 0.7 * np.exp(-0.2 * other)
    np.testing.assert_allclose(summed.embed([FIRST[40:], SECOND[40:]]), expected, rtol=1e-4)
    joined = Concatenation(WEIGHTS)
    joint = JointKernel(joined, Kernel(joined.embed([FIRST[:40], SECOND[:40]]), False))
    np.testing.assert_allclose(joint.embed([FIRST[40:], SECOND[40:]]), np.exp(-0.3 * one - 0.7 * other), rtol=1e-4)


def test_with_every_photo_a_base_the_embedding_is_exact_kernel_pca():
    gram = Kernel.fit(FIRST, False)(FIRST)
    centring = np.eye(60) - 1 / 60
    values, vectors = np.linalg.eigh(centring @ gram @ centring)
    exact = vectors * np.sqrt(np.maximum(values, 0))
    np.testing.assert_allclose(pdist(kernel_components(gram)(gram)), pdist(exact), atol=3e-3)


def test_equal_bases_and_an_indefinite_kernel_still_embed():
    for gram in (np.ones((5, 5)), np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1.0]])):
        assert np.isfinite(kernel_components(gram)(gram)).all()


def test_learned_weights_prefer_the_feature_that_knows_the_labels():
    labels = (FIRST[:, :3] > 0).astype(float)
    weights = aligned_weights([Kernel.fit(points, False)(points) for points in (SECOND, FIRST)], labels)
    assert weights.sum() == pytest.approx(1)
    assert weights[1] > 0.9


@pytest.mark.parametrize("whiten", [0, 0.5, 1])
def test_streamed_components_are_those_of_an_svd(whiten):
    points = (RANDOM.standard_normal((500, 120)) * 0.9 ** np.arange(120) + 3).astype(np.float32)
    left, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    expected = left[:, :10] * spreads[:10] ** (1 - whiten)
    found = fit_reduction(lambda: np.array_split(points, 7), 10, whiten)(points)
    np.testing.assert_allclose(np.abs(found), np.abs(expected) * np.sqrt(500) / np.linalg.norm(expected), atol=2e-3)


def test_standardising_makes_units_irrelevant():
    stretched = FIRST * np.float32([1, 10, 1, 0.3, 1, 1])
    one, other = (fit_reduction(lambda x=x: [x], 3, 0, standardise=True)(x) for x in (FIRST, stretched))
    np.testing.assert_allclose(pdist(one), pdist(other), atol=0.05)
