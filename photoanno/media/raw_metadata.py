"""Where each maker's RAW container keeps its EXIF and XMP."""

import contextlib
import io
import struct
from typing import IO

from PIL import Image
from PIL.ExifTags import Base

from photoanno.errors import UserError
from photoanno.media.boxes import boxes
from photoanno.media.decoding import open_image
from photoanno.media.embedded import DAMAGE, Embedded, Tags, embedded_in, from_exif, parse_embedded_xmp

_CANON_BOX = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CIFF_MAKE_AND_MODEL = 0x080A
_CIFF_DIRECTORIES = (0x2800, 0x3000)


def embedded_in_raw(file: IO[bytes]) -> Embedded:
    file.seek(0)
    head = file.read(92)
    with contextlib.suppress(UserError, *DAMAGE):
        if head[4:12] == b"ftypcrx ":
            return _cr3(file)
        if head.startswith(b"FUJIFILM"):
            start, length = struct.unpack_from(">II", head, 84)
            file.seek(start)
            preview = io.BytesIO(file.read(min(length, 2**20)))
            return embedded_in(open_image(preview), preview)
        if head[6:14] == b"HEAPCCDR":
            return Embedded(_crw_names(file, int.from_bytes(head[2:6], "little"), file.seek(0, io.SEEK_END)))
        if head[:2] in (b"II", b"MM"):
            return _tiff(file, head)
    return Embedded()


def _tiff(file: IO[bytes], head: bytes) -> Embedded:
    """CR2, NEF, ARW, DNG and most others are TIFF. ORF and RW2 differ only in the magic number, which is passed over."""
    exif = Image.Exif()
    exif.endian = "<" if head[:2] == b"II" else ">"
    exif.load_from_fp(file, struct.unpack_from(f"{exif.endian}I", head, 4)[0])
    return from_exif(exif)


def _cr3(file: IO[bytes]) -> Embedded:
    """Each EXIF directory is a small TIFF of its own."""
    blocks = {box.kind: box.read(file) for box in boxes(file, b"moov", _CANON_BOX)}

    def directory(name: bytes) -> Tags:
        exif = Image.Exif()
        exif.load(blocks.get(name, b""))
        return exif

    xmp = next((box.read(file) for box in boxes(file) if box.kind == _XMP_BOX), None)
    return Embedded(directory(b"CMT1"), directory(b"CMT2"), directory(b"CMT4"), xmp=parse_embedded_xmp(xmp))


def _crw_names(file: IO[bytes], start: int, end: int) -> Tags:
    """A CIFF heap ends with the offset of its table, whose entries may be smaller heaps."""
    file.seek(end - 4)
    file.seek(start + int.from_bytes(file.read(4), "little"))
    for tag, size, offset in struct.iter_unpack("<HII", file.read(10 * int.from_bytes(file.read(2), "little"))):
        if tag == _CIFF_MAKE_AND_MODEL:
            file.seek(start + offset)
            return dict(zip((Base.Make, Base.Model), file.read(min(size, 128)).split(b"\0"), strict=False))
        is_heap = tag & 0x3800 in _CIFF_DIRECTORIES and offset + size < end - start
        if is_heap and (names := _crw_names(file, start + offset, start + offset + size)):
            return names
    return {}
