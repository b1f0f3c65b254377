"""Failures that are the user's to know about."""

from pathlib import Path


class UserError(Exception):
    """A failure whose message is one plain line that names the cause. Front ends show it as it is."""


class InUseError(UserError):
    """Another process has the catalog open."""


class DamagedError(UserError):
    """A database file is damaged."""

    def __init__(self, path: Path, reason: object) -> None:
        super().__init__(f"{path} is damaged ({reason}).")
        self.path = path
