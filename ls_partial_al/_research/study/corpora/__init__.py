"""Readers of the corpora that only `study` uses."""
