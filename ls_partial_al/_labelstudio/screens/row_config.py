"""The label config for trees, and for mentions with links."""

import re
from collections.abc import Mapping, Sequence
from itertools import count
from textwrap import indent

from ls_partial_al._edits.base import GUESS_MARK, NO_LINK, OUTSIDE, QUESTION, UNSURE
from ls_partial_al._labelstudio.screens import context, lines, rows
from ls_partial_al._labelstudio.screens.controls import (
    NO_KEY,
    REVISION,
    caption_rules,
    colour,
    key_for,
    label_tag,
    offered,
    stylesheet,
)
from ls_partial_al._labelstudio.screens.span_config import ALERTS, OPEN, alert_tags, sentence_style

# The rows take sixteen letters. T, Y and N are ours; U is Label Studio's "unselect".
FROM_KEY, _ALL_RIGHT_KEY, _UNSURE_KEY, _NO_LINK_KEY = "t", "y", "n", "o"
_DIGITS, _SPARE = [*"123456789"], [*"ipgbm"]
_SHIFTED = [f"shift+{letter}" for letter in "qwertyiopasdfghjklzxcvbnm"]

_TEMPLATE = """\
<View className="pal {kind} {revision}">
  <Style>
{style}
  </Style>
{alerts}
  <HyperText name="heading" value="$heading" inline="true"/>
{sentence}  <View className="lines">
    <HyperText name="lines" value="$lines" inline="true" showLabels="true"/>
  </View>
{answers}
  <View className="link-labels">
    <HyperTextLabels name="link" toName="lines">
{labels}
    </HyperTextLabels>
  </View>
  <View className="all-right">
    <Choices name="sentence" toName="lines" choice="multiple">
      <Choice value="all_right" html="{all_right}" hotkey="{all_right_key}"/>
    </Choices>
  </View>
</View>
"""
# Not radio buttons: those of one value share a name, and only one of them would show as checked.
_ANSWERS = """\
  <View className="answers answers-{row}">
    <Choices name="answer_{row}" toName="lines" value="$row_{row}" choice="single" showInline="true"/>
  </View>"""
_MENTIONS = """\
  <View className="mentions">
    <Labels name="label" toName="text">
{labels}
      <View style="display:none">
{hidden}
      </View>
    </Labels>
    {context.BEFORE_TAG}
    <View className="sentence"><Text name="text" value="$text" showLabels="true"/></View>
    {context.AFTER_TAG}
  </View>
  <View style="display:none">
    <Choices name="asked" toName="text">
      <Choice value="questions" hotkey="{no_key}"/>
    </Choices>
  </View>
"""
_UNREAD = {"if-unread": "A red line below cannot be read. Mend it, or it will be asked again."}
# The most pale lines that a screen with questions has.
FREE_LINES = 12


def tree_config(relations: Sequence[str]) -> str:
    """Makes the label config for trees."""
    marks = [(lines.FROM, "word to fix", FROM_KEY, "#f59e0b"), _unsure(_UNSURE_KEY)]
    keys = [*_DIGITS, "0", _NO_LINK_KEY, *_SPARE, *_SHIFTED]
    around = _lines([context.BEFORE_TAG, context.AFTER_TAG], 2) + "\n"
    all_right = "The grey arcs are all right too"
    return _config("tree", relations, keys, marks, all_right, around, [stylesheet("trees.css")])


def link_config(types: Mapping[str, str], links: Sequence[str], source: str, nested: bool) -> str:
    """Makes the label config for mentions with links.

    `types` gives the caption of each mention's label; `source` names where a link starts.
    """
    # Of the keys with Shift, the mentions take what they need, but leave the links half.
    shared = min(
        max(0, len(types) - len(_DIGITS)), max(len(_SHIFTED) // 2, len(_SHIFTED) - len(links))
    )
    type_keys, link_keys = [*_DIGITS, *_SHIFTED[:shared]], [*_SPARE, *_SHIFTED[shared:]]
    shown = [
        label_tag(value, key_for(n, type_keys), colour(n), caption)
        for n, (value, caption) in enumerate(types.items())
    ]
    shown += [label_tag(OUTSIDE, "0", "#dc2626", "not a mention")]
    shown += [label_tag(UNSURE, _UNSURE_KEY, "#a16207", "can't tell")]
    hidden = [label_tag(QUESTION, NO_KEY, "#f59e0b")]
    hidden += [label_tag(GUESS_MARK + value, NO_KEY, "#9ca3af") for value in types]
    mentions = _MENTIONS.format(
        labels=_lines(shown, 6), hidden=_lines(hidden, 8), no_key=NO_KEY, context=context
    )

    keyless = _without_keys(".mentions", len(type_keys), len(types))
    style = [sentence_style(types, nested), f"    {keyless}"]
    marks = [
        (lines.FROM, source, FROM_KEY, "#f59e0b"),
        (NO_LINK, "no link", _NO_LINK_KEY, "#dc2626"),
        _unsure("shift+u"),
    ]
    all_right = "All of this is right: the grey guesses too, and no mention or link is missing"
    return _config("links", links, link_keys, marks, all_right, mentions, style)


def has_rows(label_config: str) -> bool:
    """Whether a config has the control with which our lines are marked."""
    return lines.FROM in offered(label_config, lines.CONTROL)


def missing_labels(label_config: str, labels: Sequence[str]) -> list[str]:
    """Lists the relations or links that a config does not offer in its lines."""
    shown = offered(label_config, lines.CONTROL)
    return [label for label in labels if label not in shown]


# A label of ours: its value, caption, key and colour.
_Mark = tuple[str, str, str, str]


def _unsure(key: str) -> _Mark:
    return UNSURE, "can't tell", key, "#a16207"


def _config(
    kind: str,
    labels: Sequence[str],
    keys: Sequence[str],
    marks: Sequence[_Mark],
    all_right: str,
    sentence: str,
    style: Sequence[str] = (),
) -> str:
    own = [label_tag(value, key, background, caption) for value, caption, key, background in marks]
    tags = [label_tag(label, key_for(n, keys), "#2563eb") for n, label in enumerate(labels)]
    captions = {label: label for label in labels} | {mark[0]: mark[1] for mark in marks}
    row_rules = [rule for row in range(len(rows.KEYS)) for rule in _row_rules(row)]
    row_rules += [rule for n in range(FREE_LINES) for rule in _free_line_rules(n, kind)]
    row_rules.append(_without_keys(".link-labels", 1 + len(keys), 1 + len(labels)))
    sheets = stylesheet("banner.css"), stylesheet("rows.css", context.STYLE, *row_rules)
    config = _TEMPLATE.format(
        kind=kind,
        revision=REVISION,
        alerts=alert_tags(_UNREAD | ALERTS),
        style="\n".join([*sheets, *style, caption_rules(captions, ".line ")]),
        sentence=sentence,
        answers="\n".join(_ANSWERS.format(row=row) for row in range(len(rows.KEYS))),
        labels=_lines([own[0], *tags, *own[1:]], 6),
        all_right=all_right,
        all_right_key=_ALL_RIGHT_KEY,
    )
    # Tags that share a key slow down every task, so each gets its own that no keyboard has.
    numbers = count(1)
    return re.sub(f'hotkey="{NO_KEY}"', lambda _: f'hotkey="∅{next(numbers)}"', config)


def _without_keys(within: str, with_keys: int, labels: int) -> str:
    keyless = f".lsf-label:nth-child(n+{with_keys + 1}):nth-child(-n+{labels})"
    return f"{within} {keyless} .lsf-label__hotkey {{ display: none; }}"


def _row_rules(row: int) -> list[str]:
    line, answers = f".row-{row}", f".answers-{row}"
    # On a link's row only the blue mention counts.
    marked = f"{line} :is(.tree b, b.to) :--end"
    is_open = f".pal:has({line}):not(:has({marked}, {answers} :checked))"
    candidates = (
        f".pal:has({answers} .lsf-choice:nth-child({n + 1}) :checked):not(:has({marked}))"
        f" .candidate-{row}-{n}"
        for n in range(len(rows.KEYS[row]) - 1)
    )
    return [
        f"{line} {{ order: {20 + 2 * row}; }}",
        f".pal:has({line}) {answers} {{ order: {21 + 2 * row}; display: block; }}",
        f"{is_open} {OPEN}",
        f"{is_open} .asked-{row} {{ scroll-snap-align: center; }}",
        # A mark in the line overrules the choice.
        f".pal:has({marked}) {answers} {{ opacity: 0.25; }}",
        f"{', '.join(candidates)} {{ display: block; }}",
    ]


def _free_line_rules(number: int, kind: str) -> list[str]:
    """Tell the banner of a pale line that lacks its start or, in a tree, its head."""
    start, end = (f".free:nth-child({number + 1} of .free) :--{mark}" for mark in ("start", "end"))
    rules = [f".pal:has({end}):not(:has({start})) {{ --title: hidden; --if-unread: block; }}"]
    return [*rules, f".pal:has({start}):not(:has({end})) {OPEN}"] if kind == "tree" else rules


def _lines(texts: Sequence[str], depth: int) -> str:
    return indent("\n".join(texts), " " * depth)
