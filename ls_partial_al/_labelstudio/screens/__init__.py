"""How each task looks in Label Studio, and which edits an annotation on that screen holds."""

from ls_partial_al._config.settings import Schema
from ls_partial_al._labelstudio.screens.base import Screen
from ls_partial_al._labelstudio.screens.links import LinkScreen
from ls_partial_al._labelstudio.screens.spans import SpanScreen
from ls_partial_al._labelstudio.screens.trees import TreeScreen

__all__ = ["Screen", "make_screen"]

_SCREENS: dict[str, type[Screen]] = {
    "ner": SpanScreen,
    "parse": TreeScreen,
    "relations": LinkScreen,
    "events": LinkScreen,
}


def make_screen(schema: Schema) -> Screen:
    """Makes the screen of the schema's task."""
    return _SCREENS[schema.task](schema)
