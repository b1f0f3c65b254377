import numpy as np
import pytest

from tests.samples import sample

KEYWORDS = {"cat": "Cat,animal", "grass": "grass", "coffee": "coffee,drink", "rocket": "rocket"}


@pytest.fixture(scope="session")
def labels(tmp_path_factory):
    """A table of crops of four real photos: twelve of each to train on, and three to test."""
    folder, random = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0)
    lines = ["path\tsplit\tkeywords"]
    for name, keywords in KEYWORDS.items():
        photo = sample(name).resize((96, 96))
        for number, (left, top) in enumerate(random.integers(0, 32, (15, 2))):
            photo.crop((left, top, left + 64, top + 64)).save(folder / f"{name}{number}.png")
            lines.append(f"{name}{number}.png\t{'train' if number < 12 else 'test'}\t{keywords}")
    (folder / "labels.tsv").write_text("\n".join(lines))
    return folder / "labels.tsv"


@pytest.fixture
def extracted(monkeypatch):
    """Runs the workers' part in this process, which saves starting them, and lists what they were given."""
    from photoanno.errors import UserError
    from photoanno.training import evaluation, extraction, sources
    from photoanno.workers import Failure

    given = []

    def run_here(work, items, job, **_):
        for item in items:
            job.checkpoint()
            given.append(item)
            try:
                yield item, work([item])[0]
            except UserError as error:
                yield item, Failure(str(error))

    for module in (evaluation, extraction, sources):
        monkeypatch.setattr(module, "run_in_workers", run_here)
    return given
