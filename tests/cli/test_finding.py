import json
import shutil

import pytest
from click.testing import CliRunner

from photoanno.cli.main import cli


@pytest.fixture
def run(catalog_path):
    return lambda *words: CliRunner().invoke(cli, ["--catalog", str(catalog_path), *map(str, words)])


def test_search_takes_a_query_as_separate_words_even_with_a_minus(run, photos):
    assert run("search", "name:c*", "-name:the", "-type:png", "--sort", "name").stdout.splitlines() == [
        str(photos / name) for name in ("cat.jpg", "coffee.jpg")
    ]
    assert len(run("search", "sky", "--all", "--json").stdout.splitlines()) == 6
    assert run("search", "sky", "--jsno").exit_code == 2


def test_an_unknown_word_is_explained_outside_the_results(run):
    done = run("search", "sunzet", "--json")
    assert (done.exit_code, done.stdout) == (0, "")
    assert "Did you mean: sunset" in done.stderr


def test_similar_and_duplicates(run, photos):
    copy = shutil.copyfile(photos / "cat.jpg", photos / "cat 2.jpg")
    run("import", photos)
    assert run("similar", copy).stdout.splitlines()[0] == str(photos / "cat.jpg")
    assert run("duplicates").stdout == f"{photos / 'cat.jpg'}\t{copy}\n"
    assert json.loads(run("duplicates", "--merge", "--json").stdout)["exact"]
    assert (run("duplicates").stdout, copy.exists()) == ("", True)
