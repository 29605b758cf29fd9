"""Ours beside each baseline: same process, encoder, sentences and threads."""
