"""What an annotator's edits mean, whichever front end showed the request.

A front end shows a `Request`, and describes what the annotator left on its screen as `Edits`.
`read_edits` gives the answer, and a request about whatever had no one meaning.
"""

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Request
from ls_partial_al._edits.base import Edits
from ls_partial_al._edits.links import read_links
from ls_partial_al._edits.reading import Reading
from ls_partial_al._edits.spans import read_spans
from ls_partial_al._edits.trees import read_tree
from ls_partial_al._tasks.links.rules import Rules


def read_edits(schema: Schema, request: Request, edits: Edits) -> Reading:
    """Reads what an annotator said by their edits. A guess that they left alone is no answer."""
    if schema.task == "ner":
        return read_spans(request, edits, schema.nested)
    if schema.task == "parse":
        return read_tree(request, edits)
    return read_links(Rules(schema), request, edits)
