"""The background worker, and the processes and locks around it."""
