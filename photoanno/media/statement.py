"""What one file says about a photo's tags and details, in the form that sync compares."""

import os
import secrets
from dataclasses import dataclass
from typing import Final, Literal

from photoanno.media.details import Detail, read_details
from photoanno.media.keywords import keyword_fields, paths_in
from photoanno.media.walk import stamp_of
from photoanno.media.xmp import Packet

Source = Literal["inside", "name.ext.xmp", "name.xmp", "twin"]
"""The photo file, one of its two sidecars, or the sidecar of its RAW twin, which only its first import reads."""
INSIDE: Final = "inside"
OWN: Final = "name.ext.xmp"
SHARED: Final = "name.xmp"

_REVISION = "photoanno:Revision"


@dataclass(frozen=True)
class Statement:
    fields: dict[str, list[str]]
    details: dict[str, Detail]
    revision: str | None = None
    """In a sidecar that we have written: a count, a token that tells equal counts apart, and the `lineage`."""
    mtime_ns: int = 0
    stamp: int = 0

    @property
    def count(self) -> int:
        digits = (self.revision or "").partition(" ")[0][:15]
        return int(digits) if digits.isdecimal() else 0

    @property
    def lineage(self) -> str:
        """The same in all versions of one photo's sidecars, on every computer."""
        return "".join((self.revision or "").split()[2:])


def statement_of(packet: Packet, stat: os.stat_result | None = None) -> Statement:
    """Raises UserError for a keyword past the limits, which writing the list again would lose."""
    fields = keyword_fields(packet)
    paths_in(fields)
    times = (stat.st_mtime_ns, stamp_of(stat)) if stat else (0, 0)
    return Statement(fields, read_details(packet), packet.text(_REVISION), *times)


def set_revision(packet: Packet, count: int, lineage: str) -> None:
    packet.set_text(_REVISION, f"{count} {secrets.token_hex(4)} {lineage}")
