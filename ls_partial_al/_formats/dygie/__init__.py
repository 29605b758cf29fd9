"""DyGIE++: a document a line, with inclusive token offsets that run through the document."""

from ls_partial_al._formats.dygie.reading import read
from ls_partial_al._formats.dygie.writing import write

__all__ = ["read", "write"]
