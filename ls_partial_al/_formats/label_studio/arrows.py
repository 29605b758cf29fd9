"""Writes links as Label Studio's relations, which it shows as arrows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ls_partial_al._formats.graphs import UNTYPED


def arrows(links: Iterable[tuple[str, str, str]]) -> list[dict[str, Any]]:
    """The results for links, of which each is the ids of two regions and a label.

    A pair's labels share one arrow, since Label Studio drops a second between the same regions.
    """
    labels = defaultdict[tuple[str, str], list[str]](list)
    for source, target, label in dict.fromkeys(links):
        labels[source, target].append(label)
    drawn: dict[tuple[str, str], dict[str, Any]] = {}
    for (source, target), own in labels.items():
        if (back := drawn.get((target, source))) and set(labels[target, source]) == set(own):
            back["direction"] = "bi"
            continue
        drawn[source, target] = {
            "type": "relation",
            "from_id": source,
            "to_id": target,
            "direction": "right",
            "labels": [label for label in own if label != UNTYPED],
        }
    return list(drawn.values())
