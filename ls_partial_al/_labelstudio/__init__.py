"""Everything that knows of Label Studio: the backend, the sync and the screens."""
