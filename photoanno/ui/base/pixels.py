"""Turns pictures into Qt images of the size that the screen needs. Safe off the GUI thread."""

import io

from PIL import Image
from PySide6.QtGui import QImage


def to_qimage(picture: Image.Image) -> QImage:
    pixels = picture.tobytes()
    packed = QImage(pixels, picture.width, picture.height, picture.width * 3, QImage.Format.Format_RGB888)
    return packed.convertToFormat(QImage.Format.Format_RGB32)


def fitted(picture: Image.Image, width: int, height: int) -> QImage:
    scale = min(width / picture.width, height / picture.height)
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    return to_qimage(picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2))


def fitted_jpeg(jpeg: bytes | None, width: int, height: int) -> QImage | None:
    """None for a preview that is absent, or that a crash has cut short."""
    try:
        return fitted(Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB"), width, height) if jpeg else None
    except OSError:
        return None
