"""The virtual grid of photos."""
