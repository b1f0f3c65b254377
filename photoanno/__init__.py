"""Browse and keyword photos, with suggestions that learn the owner's words."""

__version__ = "0.1.0"
