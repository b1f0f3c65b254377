"""Precision against recall, and calibration, side by side as one SVG picture."""

from collections.abc import Iterable
from xml.sax.saxutils import escape

import numpy as np

from photoanno.arrays import Floats
from photoanno.learning.measures import precision_at_recalls, reliability
from photoanno.training.scoring import Scores

_SIDE, _LEFT, _TOP, _PANEL = 320, 60, 44, 410
_ACCENT, _FAINT, _INK = "#1f6fd6", "#c9d3df", "#333"
_WORDS_DRAWN = 40


def plot(scores: Scores) -> str:
    recalls, occurring = np.linspace(0, 1, 51), np.flatnonzero(scores.annotation.photos).tolist()
    curves = {
        word: precision_at_recalls(scores.confidences[rows, word], scores.truth[rows, word], recalls)
        for word in occurring
        for rows in [scores.known[:, word]]
    }
    commonest = sorted(curves, key=lambda word: -scores.annotation.photos[word])[:_WORDS_DRAWN]
    ranking = [_line(recalls, curves[word], _FAINT, 1, scores.words[word]) for word in commonest]
    if curves:
        ranking.append(_line(recalls, np.mean(list(curves.values()), axis=0), _ACCENT, 2.5, "mean of all words"))
    counts, claimed, right = reliability(scores.confidences[scores.known], scores.truth[scores.known])
    diagonal = np.array([0.0, 1.0])
    calibration = [_line(diagonal, diagonal, _FAINT, 1.5, "perfect"), _line(claimed, right, _ACCENT, 2.5, "measured")]
    calibration += [
        f'<circle cx="{x * _SIDE:.1f}" cy="{(1 - y) * _SIDE:.1f}" r="4" fill="{_ACCENT}">'
        f"<title>{count:,} photos and words</title></circle>"
        for count, x, y in zip(counts, claimed, right, strict=True)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * _PANEL}" height="{_PANEL + 10}" fill="{_INK}" '
        'font-family="sans-serif" font-size="13" text-anchor="middle"><rect width="100%" height="100%" fill="#fff"/>\n'
        + _panel(0, "Keyword search: single words and their mean", "Recall", "Precision", ranking)
        + _panel(1, "Calibration", "Confidence", "Share that is right", calibration)
        + "</svg>\n"
    )


def _line(xs: Floats, ys: Floats, colour: str, width: float, name: str) -> str:
    points = " ".join(f"{x * _SIDE:.0f},{(1 - y) * _SIDE:.0f}" for x, y in zip(xs, ys, strict=True))
    style = f'fill="none" stroke="{colour}" stroke-width="{width}"'
    return f'<polyline points="{points}" {style}><title>{escape(name)}</title></polyline>'


def _panel(place: int, title: str, across: str, up: str, marks: Iterable[str]) -> str:
    ticks = [
        f'<text x="{share * _SIDE:.0f}" y="{_SIDE + 18}">{share}</text>'
        f'<text x="-18" y="{(1 - share) * _SIDE + 4:.0f}">{share}</text>'
        for share in (0, 0.2, 0.4, 0.6, 0.8, 1)
    ]
    parts = [
        f'<g transform="translate({_LEFT + place * _PANEL} {_TOP})">',
        f'<text x="{_SIDE // 2}" y="-16" font-weight="bold">{title}</text>',
        f'<text x="{_SIDE // 2}" y="{_SIDE + 40}">{across}</text>',
        f'<text transform="translate(-42 {_SIDE // 2}) rotate(-90)">{up}</text>',
        f'<rect width="{_SIDE}" height="{_SIDE}" fill="none" stroke="{_INK}"/>',
        *ticks,
        *marks,
        "</g>\n",
    ]
    return "\n".join(parts)
