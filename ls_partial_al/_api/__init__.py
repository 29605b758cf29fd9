"""The Python API. `ls_partial_al` exports its names; records are those of the `jsonl` format."""
