"""CSV and TSV: a text a row, or a token a row."""

from ls_partial_al._formats.tables.reading import read
from ls_partial_al._formats.tables.rows import looks_like_a_table
from ls_partial_al._formats.tables.writing import write

__all__ = ["looks_like_a_table", "read", "write"]
