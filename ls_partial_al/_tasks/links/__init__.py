"""Mentions and the links between them: relations, and events with their arguments."""
