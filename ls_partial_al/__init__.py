"""Active learning with partial annotation: ask only about the parts that a model is unsure of.

Public: the names in `__all__`, the `ls-partial-al` command, the backend's routes, the file formats
and `ls_partial_al.ml_backend`. Every module whose name starts with `_` may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ls_partial_al._api.model import load
from ls_partial_al._errors import UserError
from ls_partial_al._version import __version__

__all__ = [
    "Assignment",
    "Campaign",
    "IndependentLabels",
    "LinearChainCRF",
    "NestedSpanCRF",
    "Request",
    "SpanningTreeCRF",
    "Structure",
    "UserError",
    "__version__",
    "distillation_loss",
    "load",
    "marginal_nll",
    "read",
    "write",
]

# Each name's module, imported at the name's first use: most commands need no torch or numpy.
_LAZY = {
    "Assignment": "_structures.assignment",
    "Campaign": "_api.campaign",
    "IndependentLabels": "_structures.pairs",
    "LinearChainCRF": "_structures.linear_chain",
    "NestedSpanCRF": "_structures.nested_spans",
    "Request": "_api.requests",
    "SpanningTreeCRF": "_structures.spanning_tree",
    "Structure": "_structures.base",
    "distillation_loss": "_structures.losses",
    "marginal_nll": "_structures.losses",
    "read": "_api.records",
    "write": "_api.records",
}

if TYPE_CHECKING:
    from ls_partial_al._api.campaign import Campaign
    from ls_partial_al._api.records import read, write
    from ls_partial_al._api.requests import Request
    from ls_partial_al._structures.assignment import Assignment
    from ls_partial_al._structures.base import Structure
    from ls_partial_al._structures.linear_chain import LinearChainCRF
    from ls_partial_al._structures.losses import distillation_loss, marginal_nll
    from ls_partial_al._structures.nested_spans import NestedSpanCRF
    from ls_partial_al._structures.pairs import IndependentLabels
    from ls_partial_al._structures.spanning_tree import SpanningTreeCRF
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
