"""What a photo's EXIF, IPTC and XMP say about it, as one set of values."""

import contextlib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from typing import Any

from PIL.ExifTags import GPS, Base

from photoanno.errors import UserError
from photoanno.media.details import DETAILS, Detail, clean_rating, read_details
from photoanno.media.embedded import Embedded, Iptc, Tags
from photoanno.media.keywords import FLAT, keyword_fields, user_tags
from photoanno.media.sidecars import Sidecar
from photoanno.media.statement import INSIDE, Source, Statement
from photoanno.media.xmp import Packet
from photoanno.names import TagPath, split_tag, writable

_WINDOWS_RATING = 0x4746
_DATE = re.compile(
    r"(\d{4})(?:[-:/.]?([ \d]?\d)(?:[-:/.]?([ \d]?\d)(?:[T :]+(\d\d?)[:.]?([ \d]?\d)(?:[:.]?([ \d]?\d))?)?)?)?(?!\d)"
)
_CAMERA_BOILERPLATE = re.compile(
    r".*digital (still )?camera|sony dsc|default|dcim[\\/].*|\w+_picture|(?-i:[a-z]{3})", re.I
)


@dataclass(frozen=True)
class Metadata:
    taken: str | None = None
    """The time on the photographer's clock: "2024-07-14T18:02:11"."""
    camera: str | None = None
    lens: str | None = None
    exposure_seconds: float | None = None
    aperture: float | None = None
    iso: int | None = None
    focal_length: float | None = None
    latitude: float | None = None
    longitude: float | None = None
    rating: int | None = None
    """From -1 (rejected) to 5."""
    label: str | None = None
    """A colour label as Lightroom spells it: "Red"."""
    title: str | None = None
    caption: str | None = None
    creator: str | None = None
    copyright: str | None = None
    keywords: tuple[TagPath, ...] = ()
    statements: Mapping[Source, Statement] = field(default_factory=dict, compare=False, repr=False)
    """What the file and each sidecar said by itself, which a later sync compares with."""


def merge_metadata(embedded: Embedded, beside: Mapping[Source, Sidecar]) -> Metadata:
    """Sidecars win for single values. Inside the file, EXIF is trusted for the exposure and XMP for the words."""
    sidecars, inside = [sidecar.packet for sidecar in beside.values()], [embedded.xmp] if embedded.xmp else []
    statements = {source: sidecar.statement for source, sidecar in beside.items()}
    lists = [statement.fields for statement in statements.values()]
    we_wrote_a_list = any(statement.fields and statement.revision for statement in statements.values())
    statements[INSIDE] = Statement(_embedded_keywords(embedded), _embedded_details(embedded))

    def values(tag: int, *names: str) -> list[Any]:
        own = embedded.exif.get(tag) or embedded.image.get(tag)
        own = _text(own) if isinstance(own, str | bytes) else own
        return [*(packet.text(*names) for packet in sidecars), own, *(packet.text(*names) for packet in inside)]

    def text(tag: int, *names: str) -> str | None:
        return next((value for value in values(tag, *names) if isinstance(value, str)), None)

    def number(tag: int, *names: str) -> float | None:
        return next((found for found in map(_number, values(tag, *names)) if found and found > 0), None)

    positions = [*map(_xmp_position, sidecars), _exif_position(embedded.gps), *map(_xmp_position, inside)]
    latitude, longitude = next(filter(None, positions), (None, None))
    details: dict[str, Any] = {}
    for statement in reversed(statements.values()):
        details |= {name: value for name, value in statement.details.items() if value is not None or statement.revision}
    iso = number(Base.ISOSpeedRatings, "exifEX:PhotographicSensitivity", "exif:ISOSpeedRatings")
    return Metadata(
        taken=_taken(embedded, sidecars, inside),
        camera=_camera(text(Base.Make, "tiff:Make"), text(Base.Model, "tiff:Model")),
        lens=text(Base.LensModel, "exifEX:LensModel", "aux:Lens"),
        exposure_seconds=number(Base.ExposureTime, "exif:ExposureTime"),
        aperture=number(Base.FNumber, "exif:FNumber"),
        iso=round(iso) if iso else None,
        focal_length=number(Base.FocalLength, "exif:FocalLength"),
        latitude=latitude,
        longitude=longitude,
        keywords=user_tags(*lists, {} if we_wrote_a_list else statements[INSIDE].fields),
        statements=statements,
        **{name: details.get(name) for name in DETAILS},
    )


def _text(value: object) -> str | None:
    """EXIF and IPTC text is UTF-8 or a Western code page, and what it declares is often wrong."""
    if isinstance(value, str):
        with contextlib.suppress(UnicodeError):  # Pillow reads EXIF as Latin-1.
            return _text(value.encode("latin-1"))
    elif isinstance(value, bytes):
        stored = value.partition(b"\0")[0]
        try:
            value = stored.decode()
        except UnicodeDecodeError:
            value = stored.decode("cp1252", "replace")
    return writable(value).strip() or None if isinstance(value, str) else None


def _windows_text(value: object) -> str | None:
    with contextlib.suppress(TypeError, ValueError):
        if isinstance(value, bytes | tuple):
            return writable(bytes(value).decode("utf-16-le", "ignore").partition("\0")[0]).strip() or None
    return None


def _number(value: Any) -> float | None:
    if isinstance(value, tuple) and value:
        value = value[0]
    try:
        if isinstance(value, str) and "/" in value:
            value = Fraction(value)
        number = float(value)
    except (TypeError, ValueError, ArithmeticError):
        return None
    return number if abs(number) < 1e9 else None


def _camera(make: str | None, model: str | None) -> str | None:
    if not make or not model:
        return model or make
    brand = make.removeprefix("EASTMAN ").split()[0].rstrip(",")
    return model if brand.lower() in model.lower() else f"{brand} {model}"


def _embedded_details(embedded: Embedded) -> dict[str, Detail]:
    def iptc(number: int) -> str | None:
        return "; ".join(filter(None, map(_text, embedded.iptc.get(number, ())))) or None

    tags = embedded.image
    description = _text(tags.get(Base.ImageDescription))
    if description and _CAMERA_BOILERPLATE.fullmatch(description):
        description = None
    older: dict[str, Detail] = {
        "rating": clean_rating(tags.get(_WINDOWS_RATING)),
        "title": iptc(Iptc.TITLE) or _windows_text(tags.get(Base.XPTitle)),
        "caption": iptc(Iptc.CAPTION) or description or _windows_text(tags.get(Base.XPComment)),
        "creator": iptc(Iptc.CREATOR) or _text(tags.get(Base.Artist)) or _windows_text(tags.get(Base.XPAuthor)),
        "copyright": iptc(Iptc.COPYRIGHT) or _text(tags.get(Base.Copyright)),
    }
    newer = read_details(embedded.xmp) if embedded.xmp else {}
    return {name: value for name, value in (*older.items(), *newer.items()) if value is not None}


def _embedded_keywords(embedded: Embedded) -> dict[str, list[str]]:
    fields = keyword_fields(embedded.xmp) if embedded.xmp else {}
    words = fields.get(FLAT, [])
    whole = [word.encode() for word in words]
    for word in embedded.iptc.get(Iptc.KEYWORDS, ()):
        # IPTC cuts a keyword at 64 bytes; the stump of one that XMP has in full is not another keyword.
        if (len(word) < 61 or not any(other.startswith(word) for other in whole)) and (text := _text(word)):
            words.append(text)
    if not words and not any(fields.values()):
        words = (_windows_text(embedded.image.get(Base.XPKeywords)) or "").split(";")
    fields[FLAT] = list(dict.fromkeys(filter(None, words)))
    return {name: list(filter(_within_limits, entries)) for name, entries in fields.items() if entries}


def _within_limits(entry: str) -> bool:
    """One absurd keyword must not cost the photo its import."""
    try:
        split_tag(entry.replace("/", "|"))
    except UserError:
        return False
    return True


def _taken(embedded: Embedded, sidecars: Sequence[Packet], inside: Sequence[Packet]) -> str | None:
    def originals(packets: Iterable[Packet]) -> list[str | None]:
        return [packet.text(name) for packet in packets for name in ("exif:DateTimeOriginal", "photoshop:DateCreated")]

    def exif(tag: int) -> str | None:
        return _text(embedded.exif.get(tag) or embedded.image.get(tag))

    iptc = " ".join(_text(embedded.iptc[n][0]) or "" for n in (Iptc.DATE, Iptc.TIME) if n in embedded.iptc)
    candidates = [
        *originals(sidecars),
        exif(Base.DateTimeOriginal),
        *originals(inside),
        iptc if Iptc.DATE in embedded.iptc else None,
        exif(Base.DateTimeDigitized),
        *(packet.text("xmp:CreateDate", "exif:DateTimeDigitized") for packet in (*sidecars, *inside)),
    ]
    dates = list(filter(None, map(_date_parts, candidates)))
    if not dates:
        return None
    # A bare day gives way to a later source that knows the time on that day.
    best = next((parts for parts in dates if len(parts) > 3 and parts[: len(dates[0])] == dates[0]), dates[0])
    return _moment(best).isoformat()


def _date_parts(text: str | None) -> list[int] | None:
    match = _DATE.match(text or "")
    parts = [int(part) for part in match.groups() if part] if match else []
    try:
        return parts if parts and _moment(parts).year > 1800 else None
    except ValueError:
        return None


def _moment(parts: list[int]) -> datetime:
    year, month, day, hour, minute, second = parts + [1, 1, 1, 0, 0, 0][len(parts) :]
    return datetime(year, month, day, hour % 24, minute, second)  # Some phones call midnight 24.


def _exif_position(gps: Tags) -> tuple[float, float] | None:
    def degrees(tag: int, side: int) -> float:
        parts = gps.get(tag)
        return _degrees(parts if isinstance(parts, tuple) else [parts], _text(gps.get(side)) or "")

    return _position(degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef), degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef))


def _xmp_position(packet: Packet) -> tuple[float, float] | None:
    def degrees(name: str) -> float:
        """The standard's "52,27.58N", or Apple's decimal degrees with the side in a property apart."""
        text = (packet.text(name) or "").upper()
        side = text[-1] if text.endswith(tuple("NSEW")) else packet.text(f"{name}Ref") or ""
        return _degrees(text.rstrip("NSEW").split(","), side)

    return _position(degrees("exif:GPSLatitude"), degrees("exif:GPSLongitude"))


def _degrees(parts: Sequence[object], side: str) -> float:
    whole, *fractions = [*map(_number, parts[:3]), None]
    if whole is None:
        return math.nan
    # Some cameras write unused seconds as 0/0.
    size = abs(whole) + sum(abs(part or 0) / 60**place for place, part in enumerate(fractions, 1))
    return -size if whole < 0 or side[:1].upper() in ("S", "W") else size


def _position(latitude: float, longitude: float) -> tuple[float, float] | None:
    valid = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (latitude, longitude) if valid else None
