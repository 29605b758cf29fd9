"""Exports a model in forms that run without this package."""
