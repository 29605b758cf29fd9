"""Distributions over structures. Tensors only: nothing here knows of text or labels."""
