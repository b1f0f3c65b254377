"""Wraps the built app as a Debian package. Needs a Debian-like system with binutils."""

import platform
import re
import shutil
import subprocess
from datetime import date
from pathlib import Path

import notices

from photoanno import __version__

PACKAGING = Path(__file__).resolve().parent
_COMMON_LICENCES = ("GPL-3", "LGPL-3", "LGPL-2.1", "GPL-2", "Apache-2.0")


def build_deb(app: Path, icon: Path, out: Path) -> None:
    tree = app.parent.parent / "build" / "deb"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(app, tree / "opt" / "photoanno", symlinks=True)
    share = tree / "usr" / "share"
    metainfo = (PACKAGING / "linux" / "app.photoanno.photoanno.metainfo.xml").read_text("utf-8")
    size = sum(path.lstat().st_size for path in tree.rglob("*")) // 1024
    architecture = _output("dpkg", "--print-architecture").strip()
    control = (PACKAGING / "linux" / "control").read_text("utf-8")
    contents = {
        share / "applications/photoanno.desktop": (PACKAGING / "linux" / "photoanno.desktop").read_bytes(),
        share / "metainfo/app.photoanno.photoanno.metainfo.xml": metainfo.format(
            version=__version__, date=date.today()
        ).encode(),
        share / "icons/hicolor/512x512/apps/photoanno.png": icon.read_bytes(),
        share / "icons/hicolor/scalable/apps/photoanno.svg": (PACKAGING.parent / "resources/icon.svg").read_bytes(),
        share / "doc/photoanno/copyright": (PACKAGING / "terms.txt").read_bytes(),
        tree / "DEBIAN/control": control.format(
            version=__version__, architecture=architecture, size=size, depends=", ".join(_depends(app))
        ).encode(),
    }
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    (tree / "usr" / "bin").mkdir()
    (tree / "usr" / "bin" / "photoanno").symlink_to("/opt/photoanno/photoanno")
    deb = out / f"photoanno_{__version__}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", tree, deb], check=True)


def system_notices(app: Path) -> str:
    """For the libraries that the app carries from the system, with the full text of the licences that they name."""
    installed = _installed_libraries()
    packages = {
        _package_of(installed[path.name])
        for path in _libraries(app)
        if path.name in installed and _is_copy(path, installed[path.name])
    }
    texts = {name: Path("/usr/share/doc", name, "copyright") for name in sorted(packages)}
    texts |= {name: Path("/usr/share/common-licenses", name) for name in _COMMON_LICENCES}
    return "".join(notices.section(name, path.read_text("utf-8", "replace")) for name, path in texts.items())


def _depends(app: Path) -> list[str]:
    """The packages of the libraries that the app links to and does not carry."""
    linked = set(re.findall(r"NEEDED\s+(\S+)", _output("objdump", "-p", *_libraries(app))))
    needed = linked - {path.name for path in app.rglob("*")}
    installed = _installed_libraries()
    if absent := needed - installed.keys():
        raise SystemExit(f"The app needs libraries that this system lacks: {', '.join(sorted(absent))}")
    packages = {_package_of(installed[name]) for name in needed} - {"libc6"}
    return [f"libc6 (>= {platform.libc_ver()[1]})", *sorted(packages)]


def _libraries(app: Path) -> list[Path]:
    return [path for path in app.rglob("*.so*") if re.search(r"\.so[.\d]*$", path.name) and not path.is_symlink()]


def _is_copy(carried: Path, installed: Path) -> bool:
    return carried.read_bytes() == installed.read_bytes()


def _installed_libraries() -> dict[str, Path]:
    listed = re.findall(r"(\S+) \([^)]*64[^)]*\) => (\S+)", _output("/sbin/ldconfig", "-p"))
    return {name: Path(path).resolve() for name, path in listed}


def _package_of(library: Path) -> str:
    return _output("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(":")[0]


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout
