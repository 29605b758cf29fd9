"""ACE 2005 as the LDC distributes it: for each document, a .sgm text and an .apf.xml annotation."""

from ls_partial_al._formats.ace.documents import SPLITS, documents_at, is_named_like_a_document
from ls_partial_al._formats.ace.reading import read

__all__ = ["SPLITS", "documents_at", "is_named_like_a_document", "read"]
