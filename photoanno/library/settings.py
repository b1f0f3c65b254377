"""The user's choices, kept in the catalog."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Settings:
    model: str = "builtin"
    cores: int = 0
    """0 uses them all."""
    threshold: float = 0.5
    """How sure a suggestion must be."""
    keep_sidecars_current: bool = False
    sidecar_style: str = "name.ext.xmp"
    """For new sidecars: this, or "name.xmp"."""
    cache_megabytes: int = 1024
    theme: str = "system"
    offers_made: list[str] = field(default_factory=list)
    """The things that the window offers only once."""
    window: dict[str, Any] = field(default_factory=dict)
    """The remembered layout."""
