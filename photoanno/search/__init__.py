"""Parses a query, ranks photos, and finds duplicates."""
