"""Which XMP files belong to a photo, and reading and writing them."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from photoanno.errors import UserError
from photoanno.media.walk import PHOTO_SUFFIXES, suffix_of
from photoanno.media.xmp import MAX_XMP_BYTES, Packet

REVISION = "photoanno:Revision"
"""Present in every sidecar whose keyword lists we have written."""


def sidecar_names(photo: str) -> tuple[str, str]:
    """The photo's own sidecar (darktable, digiKam, Immich), and the one it may share with its stem (Lightroom)."""
    return f"{photo}.xmp", f"{photo.rpartition('.')[0]}.xmp"


def owns_stem(photo: str, exists: Callable[[str], bool]) -> bool:
    """Whether `name.xmp` is this file's. Of several files with one stem just one has it, a RAW before the others."""
    stem, suffix = photo.rpartition(".")[0], suffix_of(photo)
    rivals = PHOTO_SUFFIXES[: PHOTO_SUFFIXES.index(suffix)] if suffix in PHOTO_SUFFIXES else PHOTO_SUFFIXES
    return not exists(stem) and not any(exists(f"{stem}.{r}") or exists(f"{stem}.{r.upper()}") for r in rivals)


def read_sidecar(path: Path) -> Packet:
    try:
        if path.stat().st_size > MAX_XMP_BYTES:
            raise UserError(f"It is larger than the limit of {MAX_XMP_BYTES >> 20} MB for a sidecar.")
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"{error.strerror}.") from error
    return Packet(data)


def sidecars_beside(photo: Path) -> list[Packet]:
    """The sidecars that describe a photo at its first import, its own first. One that does not parse is left out."""

    def exists(name: str) -> bool:
        return os.path.isfile(os.path.join(photo.parent, name))

    packets = []
    own, shared = sidecar_names(photo.name)
    for name in (own, shared):
        if spelt := next(filter(exists, (name, name[:-3] + "XMP")), None):
            try:
                packet = read_sidecar(photo.with_name(spelt))
            except UserError:
                continue  # Sync reports it.
            # Lightroom describes both halves of a RAW+JPEG pair in one file; what we write is about one file.
            if name == own or packet.text(REVISION) is None or owns_stem(photo.name, exists):
                packets.append(packet)
    return packets


def write_sidecar(path: Path, packet: Packet) -> None:
    """Whole or not at all, also across a power cut. Raises OSError."""
    path = Path(os.path.realpath(path))
    existed = path.exists()
    if existed and not os.access(path, os.W_OK):
        raise PermissionError(13, "The sidecar is read-only")
    partial = path.with_name(".photoanno-partial")
    try:
        with partial.open("wb") as file:
            file.write(packet.to_bytes())
            file.flush()
            os.fsync(file.fileno())
        if existed:
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise
