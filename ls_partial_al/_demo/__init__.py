"""A whole setup from one command: a local Label Studio, the backend and a sample corpus."""
