"""Pixels in, vector out."""
