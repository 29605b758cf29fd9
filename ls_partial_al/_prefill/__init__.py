"""Guesses from outside the campaign, which pre-fill the first requests."""
