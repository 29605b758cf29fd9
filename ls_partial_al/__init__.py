"""A Label Studio ML backend that asks only about what its model doubts.

Public: the `ls-partial-al` command, the backend's routes, the file formats, `load`, `UserError` and
`ls_partial_al.ml_backend`. Every module whose name starts with `_` may change in any release.
"""

from ls_partial_al._api import load
from ls_partial_al._errors import UserError
from ls_partial_al._version import __version__

__all__ = ["UserError", "__version__", "load"]
