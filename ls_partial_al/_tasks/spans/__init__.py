"""Spans, flat or nested: entities, chunks."""
