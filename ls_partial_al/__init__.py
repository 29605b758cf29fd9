"""A Label Studio ML backend that asks only about what its model doubts.

Public: the `ls-partial-al` command, the backend's routes, the file formats and
`ls_partial_al.ml_backend`. Every module whose name starts with `_` may change in any release.
"""

__version__ = "0.1.0"
