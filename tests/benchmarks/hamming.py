"""Exhaustive Hamming search at the thesis's scale, against FAISS."""

import faiss
import numpy as np

from photoanno.learning.hashing import hamming_nearest
from tests.benchmarks.bench import median_seconds, ms

CODES, WORDS, TOP = 12_000_000, 4, 50


def measure(bench):
    with bench.library(500_000) as library:
        real = np.vstack([segment.signs[segment.present, :WORDS] for segment in library.spaces[0].index.segments()])
    random = np.random.default_rng(0)
    codes = np.empty((CODES, WORDS), np.uint64, order="F")
    for word in range(WORDS):  # The catalog's codes over and over, with an eighth of their bits flipped.
        flips = np.bitwise_and.reduce(random.integers(0, 1 << 64, (3, CODES), np.uint64))
        codes[:, word] = np.resize(real[:, word], CODES) ^ flips
    flat = faiss.IndexBinaryFlat(64 * WORDS)
    flat.add(np.ascontiguousarray(codes).view(np.uint8))
    queries = real[random.choice(len(real), 15)]
    assert (hamming_nearest(codes, queries[0], TOP)[1] == flat.search(queries[:1].view(np.uint8), TOP)[0][0]).all()
    ours = median_seconds(lambda query: hamming_nearest(codes, query, TOP), queries)
    theirs = median_seconds(lambda query: flat.search(query[None].view(np.uint8), TOP), queries)
    yield f"{CODES:,} codes of 256 bits in {ms(ours)}; FAISS {ms(theirs)}: {ours / theirs:.2f} times as long"
