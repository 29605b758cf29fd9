"""Recognising an unedited label config of the first release, which had no fingerprint.

The parts that follow from the labels are checked by that release's rules, and the rest by a digest.
"""

import colorsys
import html
import re
from collections.abc import Sequence
from xml.etree import ElementTree

from ls_partial_al._ledger.bodies import digest

# Of what is left of a config for entities, trees, relations and events.
_DIGESTS = {
    "120439a6137cceee52f9f94a998b4b76",
    "aee95b1d37b3691fa10c5392363a1d05",
    "6e822f0d2c0a90f0820cd603e565d796",
    "78ca8634b7ccaa12a40fea86cb183a1d",
}
_LABEL_TAG = re.compile(r"<Label [^<>]*/>")
_CAPTION_RULE = re.compile(
    r'(\.\w+ )?\.htx-highlight\[data-label\$="[^"]*"\]::after \{ content: "[^"]*" !important; \}'
)
_LABEL_COUNTS = re.compile(r":nth-child\(n\+\d+\):nth-child\(-n\+\d+\)")
# The labels that every config of a kind had, whatever the campaign's.
_FIXED_VALUES = "O", "?", "unsure", "?from", "?none"

_SPAN_LETTERS = "qwertyiopsdfghjklzxvbnm"
_SPAN_KEYS = [*"123456789", *_SPAN_LETTERS, *(f"shift+{letter}" for letter in _SPAN_LETTERS)]
_SHIFTED = [f"shift+{letter}" for letter in "qwertyiopasdfghjklzxcvbnm"]
_TREE_KEYS = [*"1234567890oipgbm", *_SHIFTED]


def looks_released(label_config: str) -> bool:
    """Whether a config is as the first release made it, for whatever labels."""
    root = ElementTree.fromstring(label_config)
    types, links = _campaign_labels(root, "label"), _campaign_labels(root, "link")
    if not links:
        type_keys, link_keys = _SPAN_KEYS, []
    elif not types:
        type_keys, link_keys = [], _TREE_KEYS
    else:
        shared = min(max(0, len(types) - 9), max(len(_SHIFTED) // 2, len(_SHIFTED) - len(links)))
        type_keys, link_keys = [*"123456789", *_SHIFTED[:shared]], [*"ipgbm", *_SHIFTED[shared:]]
    return (
        _digest_without_labels(label_config) in _DIGESTS
        and _are_as_made(types, type_keys, [_colour(n) for n in range(len(types))])
        and _are_as_made(links, link_keys, ["#2563eb"] * len(links))
    )


def _campaign_labels(root: ElementTree.Element, control: str) -> list[ElementTree.Element]:
    tags = root.findall(f".//*[@name='{control}']/Label")
    return [tag for tag in tags if tag.get("value") not in _FIXED_VALUES]


def _are_as_made(
    tags: Sequence[ElementTree.Element], keys: Sequence[str], colours: Sequence[str]
) -> bool:
    for n, (tag, colour) in enumerate(zip(tags, colours, strict=True)):
        value, key = tag.get("value", ""), tag.get("hotkey", "")
        caption = html.unescape(tag.get("html", value))
        # An event type was shown by the end of its name.
        is_event_type = caption.startswith("⚡") and value.endswith(caption[1:])
        has_its_key = key == keys[n] if n < len(keys) else key.startswith(("f19", "∅"))
        if not (has_its_key and (caption == value or is_event_type)):
            return False
        if tag.get("background") != colour or len(tag.attrib.keys() - {"html"}) != 3:
            return False
    return True


def _colour(n: int) -> str:
    hue = 0.25 + (0.55 + n * 0.618) % 1 * 0.67
    return "#" + "".join(f"{round(c * 255):02x}" for c in colorsys.hls_to_rgb(hue, 0.42, 0.8))


def _digest_without_labels(label_config: str) -> str:
    def if_fixed(tag: re.Match[str]) -> str:
        return tag[0] if any(f' value="{value}"' in tag[0] for value in _FIXED_VALUES) else ""

    rest = _LABEL_TAG.sub(if_fixed, _CAPTION_RULE.sub("", label_config))
    rest = re.sub(r"∅\d+", "∅", _LABEL_COUNTS.sub("", rest))
    return digest("".join(rest.split())).hex()
