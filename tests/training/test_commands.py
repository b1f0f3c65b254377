import json

import pytest
from click.testing import CliRunner
from lxml import etree

from photoanno.cli.main import cli
from photoanno.errors import UserError


def run(*words):
    return CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)


def test_train_then_evaluate_with_the_default_features(labels, tmp_path):
    model, picture = tmp_path / "model.npz", tmp_path / "plot.svg"
    assert "6 words from 48 photos" in run("train", labels, "--out", model, "--side", 32).stdout
    record = json.loads(run("--model", model, "evaluate", labels, "--json", "--plot", picture).stdout)
    assert (record["photos"], record["map"], record["words_recalled"]) == (12, 1, 6)
    assert [word["word"] for word in record["words"]] == ["Cat", "animal", "coffee", "drink", "grass", "rocket"]
    assert {"Cat", "mean of all words", "measured"} <= {title.text for title in etree.parse(picture).iter("{*}title")}


def test_evaluate_names_the_words_that_the_model_lacks(labels, extracted):
    result = run("evaluate", labels, "--per-word")
    assert "rocket" in result.stderr
    assert "rocket" not in result.stdout
    assert "  animal\n" in result.stdout


def test_train_learns_a_catalogs_tags(labels, tmp_path, extracted):
    catalog, options = (
        ("--catalog", tmp_path / "catalog.db"),
        ("--feature", "colour:root,pca=8", "--side", 32, "--json"),
    )
    with pytest.raises(UserError, match="no catalog"):
        run(*catalog, "train", "--from-catalog", "--out", tmp_path / "model.npz")
    cats, lawns = (sorted(labels.parent.glob(f"{name}*"))[:6] for name in ("cat", "grass"))
    run(*catalog, "import", *cats, *lawns, labels.parent / "rocket0.png")
    run(*catalog, "tag", "add", "Pets|Chelsea", *cats)
    run(*catalog, "tag", "add", "lawn", *lawns)
    record = json.loads(run(*catalog, "train", "--from-catalog", "--out", tmp_path / "model.npz", *options).stdout)
    assert record["photos"] == 12
    assert [word["word"] for word in record["validation"]["words"]] == ["Chelsea", "lawn"]
