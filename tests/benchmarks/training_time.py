"""How the cost of `photoanno train` with its defaults grows with the corpus, from an empty cache.

python tests/benchmarks/training_time.py LABELS [SIDE]

SIDE is `--side`; a smaller one makes the run shorter.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from photoanno.jobs import Job
from photoanno.training.corpus import Corpus
from photoanno.training.recipe import Recipe
from photoanno.training.sources import read_sources
from photoanno.training.train import train


def processor_seconds():
    """Of this process and of the workers that have ended."""
    return sum(os.times()[:4])


def measure(corpus, recipe):
    starts = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PHOTOANNO_HOME"] = scratch
        job = Job(lambda progress: starts.setdefault(progress.stage, processor_seconds()))
        train(corpus, recipe, Path(scratch, "model.npz"), job)
    spent = np.diff([*starts.values(), processor_seconds()])
    stages = "; ".join(f"{stage} {seconds:.0f}" for stage, seconds in zip(starts, spent, strict=True))
    print(f"{len(corpus.paths):,} photos: {spent.sum():.0f} s of processor time ({stages})", flush=True)


def main(labels, side=Recipe.side):
    corpus = Corpus.pool(read_sources([Path(labels)], "train", (), Job()))
    for count in (2000, 20_000):
        measure(corpus.only(np.arange(count)), Recipe(side=int(side)))


if __name__ == "__main__":
    main(*sys.argv[1:])
