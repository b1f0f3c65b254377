"""A file in; upright sRGB pixels and metadata out. XMP sidecars."""
