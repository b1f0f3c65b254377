"""GLC with PDA on the 8-scene set, by the protocol of the thesis's section 6.5.2.

python tests/benchmarks/scene_table.py FOLDER [FEATURE...]

Each photo under FOLDER lies in a folder named after its class. Ten times, 100 random photos a class train and the rest
test. The ridge is chosen on a fifth of those 800. Codebooks and principal components use no labels, and see all photos.
"""

import sys
from pathlib import Path

import numpy as np

from photoanno.features.frame import Frame
from photoanno.jobs import Job
from photoanno.learning.embedding import Kernel, kernel_components
from photoanno.training.corpus import Corpus
from photoanno.training.extraction import extract
from photoanno.training.recipe import FeatureRecipe, Recipe
from photoanno.training.validation import fit_annotators, make_folds

FEATURES = [
    "sift:glc,step=5,pca=30",
    "rgb-sift:glc,step=5,pca=30",
    "surf:kl,step=5,pca=30",
]
TRAINING_PHOTOS = 100


def accuracy(vectors, classes, divergence, seed):
    random, count = np.random.default_rng(seed), classes.max() + 1
    rows = np.concatenate([random.permutation(np.flatnonzero(classes == c))[:TRAINING_PHOTOS] for c in range(count)])
    rows, others = random.permutation(rows), np.setdiff1d(np.arange(len(classes)), rows)
    if divergence:
        bases = Kernel.fit(vectors[rows], True)(vectors)
        vectors = kernel_components(bases[rows])(bases)
    present = classes[rows, None] == np.arange(count)
    corpus = Corpus(rows, range(count), present, np.zeros(len(rows), int), np.ones((1, count), bool))
    fitted = fit_annotators(vectors[rows], corpus, make_folds(len(rows)), Recipe(annotators=("pda",)), Job())
    right = fitted.annotators[0].evidence(vectors[others], None).argmax(axis=1) == classes[others]
    return np.mean([right[classes[others] == c].mean() for c in range(count)])


def main(folder, *features):
    paths, features = sorted(Path(folder).absolute().rglob("*.jpg")), features or FEATURES
    classes = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    recipes = [FeatureRecipe.parse(feature) for feature in features]
    for name, recipe, vectors in zip(
        features, recipes, extract(paths, Frame(256), recipes, Job()).vectors, strict=True
    ):
        found = [100 * accuracy(np.array(vectors), classes, recipe.coding == "kl", seed) for seed in range(10)]
        print(f"{name}: {np.mean(found):.1f}% ± {np.std(found):.1f} of {len(paths)} photos", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
