import os

import pytest

from photoanno.media.walk import walk


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x")


def photos_under(folder):
    return [f"{listing.relative}/{photo.name}" for listing in walk(folder) for photo in listing.photos]


def test_photos_sidecars_and_the_rest_are_told_apart(tmp_path):
    make(tmp_path, "b.JPG", "a.hif", "a.xmp", "film.mov", "jpg", "Main.lrcat", "._a.hif", "2024/c.CR3")
    top, below = walk(tmp_path)
    assert [(photo.name, photo.size) for photo in top.photos] == [("a.hif", 1), ("b.JPG", 1)]
    assert ([file.name for file in top.sidecars], top.skipped, top.lightroom_catalogs) == (["a.xmp"], 3, ["Main.lrcat"])
    assert (below.relative, below.photos[0].name) == ("2024", "c.CR3")


def test_previews_bins_and_caches_are_skipped(tmp_path, monkeypatch):
    folders = ["@eaDir", ".thumbnails", "$RECYCLE.BIN", "Main Previews.lrdata", "P.photoslibrary/resources", "c", "us"]
    make(tmp_path, *(f"{folder}/a.jpg" for folder in folders), "c/CACHEDIR.TAG", "P.photoslibrary/originals/a.jpg")
    monkeypatch.setenv("PHOTOANNO_HOME", str(tmp_path / "us"))
    assert photos_under(tmp_path) == ["P.photoslibrary/originals/a.jpg"]


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_end_and_each_folder_goes_by_its_real_name(tmp_path):
    make(tmp_path, "top/real/a.jpg", "outside/b.jpg")
    top = tmp_path / "top"
    links = {"alias": "real", "real/loop": "..", "out": "../outside", "gone.jpg": "nowhere", "self.jpg": "self.jpg"}
    for name, target in links.items():
        (top / name).symlink_to(target)
    os.mkfifo(top / "pipe.jpg")
    assert photos_under(top) == ["real/a.jpg", "out/b.jpg"]


def test_a_folder_that_cannot_be_listed_says_so_and_the_walk_goes_on(tmp_path):
    make(tmp_path, "a/1.jpg", "b/2.jpg")
    listings = walk(tmp_path)
    next(listings)
    (tmp_path / "a").rename(tmp_path / "elsewhere")
    assert [(listing.relative, bool(listing.error)) for listing in listings] == [("a", True), ("b", False)]
