"""The editor beside Label Studio's screens, on the same requests."""
