"""Talking to Label Studio: its API, our screens, and the sync of tasks and annotations."""
