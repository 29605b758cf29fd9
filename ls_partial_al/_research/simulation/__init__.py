"""The campaign's own loop, with gold labels in place of people."""
