"""CoNLL-U, the format of Universal Dependencies."""

from ls_partial_al._formats.conllu.reading import read
from ls_partial_al._formats.conllu.writing import write

__all__ = ["read", "write"]
