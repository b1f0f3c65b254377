"""What a photo's EXIF, IPTC and XMP say about it, as one set of values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from PIL.ExifTags import Base

from photoanno.errors import UserError
from photoanno.media.details import DETAILS, Detail, clean_rating, read_details
from photoanno.media.embedded import Embedded, Iptc
from photoanno.media.keywords import FLAT, check_limits, keyword_fields, user_tags
from photoanno.media.sidecars import Sidecar
from photoanno.media.statement import INSIDE, Source, Statement
from photoanno.media.values import stored_number, stored_text, valid_orientation, windows_text
from photoanno.media.when_and_where import exif_position, first_time, original_times, xmp_position
from photoanno.media.xmp import Packet
from photoanno.names import TagPath

_WINDOWS_RATING = 0x4746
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
    orientation = valid_orientation(embedded.image.get(Base.Orientation))
    statements[INSIDE] = Statement(_embedded_keywords(embedded), _embedded_details(embedded), orientation=orientation)

    def values(tag: int, *names: str) -> list[Any]:
        own = embedded.exif.get(tag) or embedded.image.get(tag)
        own = stored_text(own) if isinstance(own, str | bytes) else own
        return [*(packet.text(*names) for packet in sidecars), own, *(packet.text(*names) for packet in inside)]

    def text(tag: int, *names: str) -> str | None:
        return next((value for value in values(tag, *names) if isinstance(value, str)), None)

    def number(tag: int, *names: str) -> float | None:
        return next((found for found in map(stored_number, values(tag, *names)) if found and found > 0), None)

    positions = [*map(xmp_position, sidecars), exif_position(embedded.gps), *map(xmp_position, inside)]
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


def _camera(make: str | None, model: str | None) -> str | None:
    if not make or not model:
        return model or make
    brand = make.removeprefix("EASTMAN ").split()[0].rstrip(",")
    return model if brand.lower() in model.lower() else f"{brand} {model}"


def _embedded_details(embedded: Embedded) -> dict[str, Detail]:
    def iptc(number: int) -> str | None:
        return "; ".join(filter(None, map(stored_text, embedded.iptc.get(number, ())))) or None

    tags = embedded.image
    description = stored_text(tags.get(Base.ImageDescription))
    if description and _CAMERA_BOILERPLATE.fullmatch(description):
        description = None
    older: dict[str, Detail] = {
        "rating": clean_rating(tags.get(_WINDOWS_RATING)),
        "title": iptc(Iptc.TITLE) or windows_text(tags.get(Base.XPTitle)),
        "caption": iptc(Iptc.CAPTION) or description or windows_text(tags.get(Base.XPComment)),
        "creator": iptc(Iptc.CREATOR) or stored_text(tags.get(Base.Artist)) or windows_text(tags.get(Base.XPAuthor)),
        "copyright": iptc(Iptc.COPYRIGHT) or stored_text(tags.get(Base.Copyright)),
    }
    newer = read_details(embedded.xmp) if embedded.xmp else {}
    return {name: value for name, value in (*older.items(), *newer.items()) if value is not None}


def _embedded_keywords(embedded: Embedded) -> dict[str, list[str]]:
    fields = keyword_fields(embedded.xmp) if embedded.xmp else {}
    words = fields.get(FLAT, [])
    whole = [word.encode() for word in words]
    for word in embedded.iptc.get(Iptc.KEYWORDS, ()):
        # IPTC cuts a keyword at 64 bytes; the stump of one that XMP has in full is not another keyword.
        if (len(word) < 61 or not any(other.startswith(word) for other in whole)) and (text := stored_text(word)):
            words.append(text)
    if not words and not any(fields.values()):
        words = (windows_text(embedded.image.get(Base.XPKeywords)) or "").split(";")
    fields[FLAT] = list(dict.fromkeys(filter(None, words)))
    return {name: list(filter(_within_limits, entries)) for name, entries in fields.items() if entries}


def _within_limits(entry: str) -> bool:
    """One absurd keyword must not cost the photo its import."""
    try:
        check_limits(entry)
    except UserError:
        return False
    return True


def _taken(embedded: Embedded, sidecars: Sequence[Packet], inside: Sequence[Packet]) -> str | None:
    def exif(tag: int) -> str | None:
        return stored_text(embedded.exif.get(tag) or embedded.image.get(tag))

    iptc = " ".join(stored_text(embedded.iptc[n][0]) or "" for n in (Iptc.DATE, Iptc.TIME) if n in embedded.iptc)
    candidates = [
        *original_times(sidecars),
        exif(Base.DateTimeOriginal),
        *original_times(inside),
        iptc if Iptc.DATE in embedded.iptc else None,
        exif(Base.DateTimeDigitized),
        *(packet.text("xmp:CreateDate", "exif:DateTimeDigitized") for packet in (*sidecars, *inside)),
    ]
    return first_time(candidates)
