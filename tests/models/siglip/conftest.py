import shutil

import pytest

from photoanno.models.siglip.installed import installation
from tests import tiny_siglip


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A folder with the tiny model's published files in "release", and an installation of them in "towers"."""
    folder = tmp_path_factory.mktemp("tiny")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PHOTOANNO_HOME", str(folder / "home"))
        tiny_siglip.install_tiny(monkeypatch, folder / "release")
        installation().folder.rename(folder / "towers")
    return folder


@pytest.fixture
def published(tiny, monkeypatch):
    tiny_siglip.pin_release(monkeypatch, tiny / "release")
    return tiny / "release"


@pytest.fixture
def installed(tiny, home):
    shutil.copytree(tiny / "towers", installation().folder)
    yield installation()
    shutil.rmtree(home / "models")
