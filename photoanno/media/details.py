"""The single values that a user edits, as XMP properties."""

from collections.abc import Mapping
from typing import Any

from photoanno.media.xmp import Packet
from photoanno.names import writable

_PROPERTIES = {
    "rating": "xmp:Rating",
    "label": "xmp:Label",
    "title": "dc:title",
    "caption": "dc:description",
    "creator": "dc:creator",
    "copyright": "dc:rights",
}
DETAILS = tuple(_PROPERTIES)
Detail = str | int | None

# darktable and digiKam number their colour labels, each in its own way.
_DARKTABLE_LABELS = {"0": "Red", "1": "Yellow", "2": "Green", "3": "Blue", "4": "Purple"}
_DIGIKAM_LABELS = {"1": "Red", "3": "Yellow", "4": "Green", "5": "Blue", "6": "Purple"}


def clean_rating(value: Any) -> int | None:
    try:
        stars = round(float(value))
    except (TypeError, ValueError, OverflowError):
        return None
    return stars if -1 <= stars <= 5 else None


def read_details(packet: Packet) -> dict[str, Detail]:
    """Only the properties that are present. An empty one is None."""
    found: dict[str, Detail] = {}
    for name, key in _PROPERTIES.items():
        if (items := packet.items(key)) is not None:
            text = writable("; ".join(items if name == "creator" else items[:1]))
            found[name] = clean_rating(text) if name == "rating" else text or None
    if "label" not in found:
        darktable, digikam = packet.text("darktable:colorlabels"), packet.text("digiKam:ColorLabel")
        if label := _DARKTABLE_LABELS.get(darktable or "") or _DIGIKAM_LABELS.get(digikam or ""):
            found["label"] = label
    return found


def write_details(packet: Packet, details: Mapping[str, Detail]) -> None:
    """None is written as an empty value, which hides the one inside the photo file."""
    for name, value in details.items():
        key, text = _PROPERTIES[name], str(value or "")
        if name == "rating":
            packet.set_text(key, text or "0")
        elif name == "creator":
            packet.set_items(key, "Seq", text.split("; ") if text else [])
        elif name == "label":
            packet.set_text(key, text)
            _write_numbered_labels(packet, text)
        else:
            packet.set_default_language(key, text)


def _write_numbered_labels(packet: Packet, label: str) -> None:
    """These outrank xmp:Label in the programs that wrote them."""
    if packet.items("darktable:colorlabels") is not None:
        packet.set_items("darktable:colorlabels", "Seq", [n for n, name in _DARKTABLE_LABELS.items() if name == label])
    if packet.items("digiKam:ColorLabel") is not None:
        packet.set_text("digiKam:ColorLabel", next((n for n, name in _DIGIKAM_LABELS.items() if name == label), "0"))
