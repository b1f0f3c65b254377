"""Runs the library's edits and long jobs, and tells the user how they go."""
