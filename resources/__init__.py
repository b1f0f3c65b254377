"""Data that ships with photoanno."""
