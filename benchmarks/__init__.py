"""Measurements on real corpora. Run one as `python -m benchmarks.NAME --help`."""
