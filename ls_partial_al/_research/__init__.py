"""Offline experiments against gold corpora."""
