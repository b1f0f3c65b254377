import errno
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from filelock import FileLock
from huggingface_hub import constants

from photoanno.errors import UserError
from photoanno.jobs import Cancelled, Job
from photoanno.models.siglip import convert, download, release
from photoanno.models.siglip.install import install, is_installed, remove
from photoanno.models.siglip.installed import home, installation


class Hub(BaseHTTPRequestHandler):
    """Serves `server.folder`. Each request for the weights takes one of `server.faults`, while there are any."""

    def do_GET(self):
        name = self.path.rpartition("/")[2]
        fault = self.server.faults.pop(0) if self.server.faults and name == release.WEIGHTS.name else None
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.server.requests.append(SimpleNamespace(path=self.path, start=start, headers=self.headers))
        if isinstance(fault, int):
            self.send_error(fault)
            return
        body = (self.server.folder / name).read_bytes()[0 if fault == "no ranges" else start :]
        body = {"sign-in page": b"<html>", "damage": body[:-4] + bytes(4)}.get(fault, body)
        self.send_response(200 if fault in ("no ranges", "sign-in page") else 206)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        try:
            self.wfile.write(body[:1_000_000] if fault == "cut" else body)
        except ConnectionError:
            return

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(published, tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Hub)
    server.folder, server.faults, server.requests = published, [], []
    template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(download, "RETRY_SECONDS", (0, 0))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield server
    server.shutdown()
    server.server_close()
    thread.join()
    shutil.rmtree(home(), ignore_errors=True)


def cancelled_at(stage):
    def watch(progress):
        if progress.stage.startswith(stage) and progress.done > 1_000_000:
            job.cancel()

    job = Job(watch)
    return job


def refusal(source=None):
    with pytest.raises(UserError) as raised:
        install(Job(), source)
    assert not is_installed()
    assert not (home() / "draft").exists()
    return str(raised.value)


def test_an_install_fetches_the_pinned_revision_anonymously_and_leaves_only_the_towers(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "a secret")
    last = {}
    install(Job(lambda progress: last.update({progress.stage: progress.done / progress.total})))
    assert is_installed()
    assert list(home().iterdir()) == [installation().folder]
    assert list(last.values()) == pytest.approx([1, 1, 1], abs=0.01)
    assert all(release.REVISION in request.path and "Authorization" not in request.headers for request in hub.requests)
    install(Job())
    assert len(hub.requests) == 2
    remove()
    assert not is_installed()
    assert not home().exists()


def test_a_cancelled_install_goes_on_where_it_stopped(hub):
    for stage in ("Downloading", "Preparing"):
        with pytest.raises(Cancelled):
            install(cancelled_at(stage))
        assert not is_installed()
    install(Job())
    assert is_installed()
    assert [request.start > 0 for request in hub.requests] == [False, False, True]


def test_a_shaky_connection_is_ridden_out(hub):
    hub.faults = ["cut", 503, "cut", 429, "cut", "no ranges"]
    install(Job())
    assert is_installed()
    assert hub.requests[-1].start == 3_000_000


@pytest.mark.parametrize(
    ("faults", "message"),
    [([403], "refused the download (HTTP 403)"), ([503] * 3, "not available"), (["sign-in page"], "sign-in page")],
)
def test_a_failed_download_says_why(hub, faults, message):
    hub.faults = faults
    assert message in refusal()


def test_a_damaged_download_is_discarded(hub):
    hub.faults = ["damage"]
    assert "damaged" in refusal()
    assert not (home() / "download" / release.WEIGHTS.name).exists()


def test_offline(hub, monkeypatch):
    hub.shutdown()
    hub.server_close()
    assert "internet connection" in refusal()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in refusal()


def test_a_copy_in_the_hub_cache_is_used_and_left_there(hub, published, tmp_path):
    snapshots = tmp_path / "hub cache" / f"models--{release.REPOSITORY.replace('/', '--')}" / "snapshots"
    copy = shutil.copytree(published, snapshots / release.REVISION)
    install(Job())
    assert is_installed()
    assert hub.requests == []
    assert len(list(copy.iterdir())) == 2


def test_a_folder_must_hold_the_very_files(hub, published, tmp_path):
    assert "lacks tokenizer.model and model.safetensors" in refusal(tmp_path / "nowhere")
    folder = shutil.copytree(published, tmp_path / "copy")
    with (folder / release.WEIGHTS.name).open("r+b") as file:
        file.write(b"other")
    assert release.REVISION[:8] in refusal(folder)
    assert (folder / release.WEIGHTS.name).exists()
    assert hub.requests == []


def test_too_little_room_is_refused_before_the_download(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=200_000_000))
    assert "only 0.2 GB is free" in refusal()
    assert hub.requests == []


def test_a_disk_that_fills_up_midway(published, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(convert, "write_text_tower", fail)
    assert "is full" in refusal(published)


def test_two_installs_do_not_run_at_once(published):
    with FileLock(home().with_suffix(".lock")):
        assert "another window" in refusal(published)


def test_an_installation_that_lost_a_file_is_made_again(installed, published):
    installed.token_table.unlink()
    assert not is_installed()
    install(Job(), published)
    assert is_installed()
