"""Ranks photos by likeness to one example."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from photoanno.arrays import Bools, Floats, Ints
from photoanno.jobs import Job
from photoanno.models.model import Analysis
from photoanno.search.index import Index

MOST_RELEVANT = 300
_MOST_EXAMPLES = 1000
_CODE_SHARE = 0.35
_LEAST_RELEVANT = 0.25


@dataclass(frozen=True)
class Example:
    """The example as one space sees it."""

    index: Index
    analysis: Analysis

    @classmethod
    def of_photos(cls, index: Index, photo_ids: Ints) -> Self | None:
        """What several photos have in common. None where the space has analysed none of them."""
        found = [analysis for _, analysis in index.lookup(photo_ids[:: 1 + len(photo_ids) // _MOST_EXAMPLES])]
        if not found:
            return None
        vector = np.vstack([analysis.vectors() for analysis in found]).mean(axis=0, keepdims=True)
        code = np.vstack([analysis.codes for analysis in found]).mean(axis=0, keepdims=True, dtype=np.float32)
        return cls(index, Analysis.pack(vector, code, found[0].columns[:1]))


def likeness(analysis: Analysis, example: Analysis) -> Floats:
    """Up to 1. The general vectors put near-identical shots first, and the CCD codes bring like subjects after them."""
    codes, code = analysis.codes.astype(np.float32), example.codes[0].astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", codes, codes) * (code @ code))
    by_vector = analysis.project(example.vectors().T)[:, 0]
    return (1 - _CODE_SHARE) * by_vector + _CODE_SHARE * (codes @ code) / np.maximum(lengths, 1e-12)


def of_all(examples: Sequence[Example], size: int, job: Job) -> Floats:
    scores = np.full(size, -np.inf, np.float32)
    for example in examples:
        for segment in example.index.segments():
            job.checkpoint()
            if (rows := min(len(segment.present), size - segment.first_id)) > 0:
                found = likeness(segment.analysis[:rows], example.analysis)
                np.copyto(scores[segment.first_id :][:rows], found, where=segment.present[:rows])
    return scores


def nearest(examples: Sequence[Example], among: Bools, job: Job) -> tuple[Ints, Floats]:
    """The relevant photos with their likeness, best first."""
    scores = of_all(examples, len(among), job)
    ids = np.flatnonzero(among & (scores >= _LEAST_RELEVANT))
    ids = ids[np.argsort(-scores[ids], kind="stable")[:MOST_RELEVANT]]
    return ids, scores[ids]
