"""Failures that are the user's to know about."""


class UserError(Exception):
    """A failure whose message is one plain line that names the cause. Front ends show it as it is."""
