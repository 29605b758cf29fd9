"""brat's standoff: for each document, a .txt text and an .ann annotation."""

from ls_partial_al._formats.brat.reading import partner_of, read
from ls_partial_al._formats.brat.writing import write

__all__ = ["partner_of", "read", "write"]
