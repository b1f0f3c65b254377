import numpy as np
import pytest

from photoanno.learning.calibration import Calibration, sigmoid, soft_logit
from photoanno.learning.measures import (
    Annotation,
    average_precisions,
    best_words,
    calibration_error,
    mean_average_precision,
    precision_at_recalls,
)

# Appendix A's example: the cars are ranked 2nd, 5th and 7th of ten.
RANKED, CARS = -np.arange(10.0)[:, None], np.isin(np.arange(1, 11), [2, 5, 7])[:, None]


def test_average_precision_is_that_of_appendix_a():
    assert average_precisions(RANKED, CARS) == pytest.approx([(1 / 2 + 2 / 5 + 3 / 7) / 3])
    assert precision_at_recalls(RANKED[:, 0], CARS[:, 0], np.array([0, 1 / 3, 0.5, 1])) == pytest.approx(
        [1 / 2, 1 / 2, 3 / 7, 3 / 7]
    )


def test_unknown_photos_and_absent_words_do_not_count():
    known = np.tile(np.arange(10)[:, None] > 0, 2)
    found = mean_average_precision(np.tile(RANKED, 2), np.hstack([CARS, CARS & False]), known)
    assert found == pytest.approx((1 + 2 / 4 + 3 / 6) / 3)


def test_word_centric_and_image_centric_measures():
    truth = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]], bool)
    scores = np.array([[9, 8, 1, 0], [9, 1, 0, 8], [9, 8, 1, 0]], float)
    annotation = Annotation.of(best_words(scores, 2), truth)
    recall, precision = 2 / 3, (2 / 3 + 1 / 2) / 3
    assert (annotation.mean_recall, annotation.mean_precision) == pytest.approx((recall, precision))
    assert annotation.f == pytest.approx(2 * recall * precision / (recall + precision))
    assert annotation.words_recalled == 2
    assert annotation.image_f == pytest.approx(2 * (1 / 2) * (2 / 3) / (1 / 2 + 2 / 3))


def test_calibration_error_weighs_each_tenth_by_its_count():
    confidences, truth = np.array([0.95, 0.95, 0.95, 0.55]), np.array([True, True, False, True])
    assert calibration_error(confidences, truth) == pytest.approx((3 * (0.95 - 2 / 3) + 0.45) / 4)


def test_soft_logit_is_the_logit_away_from_the_ends():
    assert sigmoid(soft_logit(np.array([0.1, 0.5, 0.8]), 1e-4)) == pytest.approx([0.1, 0.5, 0.8], abs=1e-4)
    assert (np.diff(soft_logit(np.linspace(-1, 2, 50), 0.01)) > 0).all()


def test_calibration_recovers_the_true_chances_and_ignores_noise_and_unknown_labels():
    random = np.random.default_rng(0)
    signal, noise = random.standard_normal((2, 20_000, 3))
    chances = sigmoid(signal * [1, 2, 3] + [0, -2, -4])
    known = random.random(chances.shape) < 0.7
    truth = (random.random(chances.shape) < chances) & known
    evidence = np.array([signal, noise])
    assert np.abs(sigmoid(Calibration.fit(evidence, truth, known).logits(evidence)) - chances).mean() < 0.01


def test_two_examples_do_not_make_a_word_certain():
    random = np.random.default_rng(0)
    evidence = random.standard_normal((1, 1000, 4))
    truth = random.random((1000, 4)) < sigmoid(evidence[0] - 2)
    truth[:, 0] = evidence[0, :, 0] >= np.sort(evidence[0, :, 0])[-2]
    assert sigmoid(Calibration.fit(evidence, truth).logits(evidence))[:, 0].max() < 0.5
