"""The window: shows things and takes commands."""
