"""Labelled corpus in; model file and scores out."""
