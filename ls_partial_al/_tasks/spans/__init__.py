"""Flat spans: entities, chunks."""
