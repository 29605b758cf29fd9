"""The label config for spans."""

from collections.abc import Mapping, Sequence
from xml.sax.saxutils import quoteattr

from ls_partial_al._edits.base import GUESS_MARK, OUTSIDE, QUESTION, UNSURE, Box
from ls_partial_al._labelstudio.screens import context
from ls_partial_al._labelstudio.screens.controls import (
    NO_KEY,
    REVISION,
    caption_rules,
    colour,
    css_text,
    key_for,
    label_tag,
    stylesheet,
)
from ls_partial_al._ledger.bodies import digest

LABELS_CONTROL, TEXT_OBJECT = "label", "text"
REASON_FIELD = "pal_reason"
# Set by the prediction, and hidden. A sentence without it, for whatever reason, is asked in full.
WITH_QUESTIONS = "asked", "questions"

# A, C and 0 are ours; U is Label Studio's "unselect".
_LETTERS = "qwertyiopsdfghjklzxvbnm"
_KEYS = [*"123456789", *_LETTERS, *(f"shift+{letter}" for letter in _LETTERS)]

# Our regions have ids that the stylesheet can tell from those of a person's marks.
OWN_ID, NESTED_ID = "pal-", "-nested"
# A further box counts as open for as long as it has no label, even under a mark.
_BOXES_WATCHED = 16
OPEN = "{ --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }"

BY_KEY = "Label each orange box: Alt+dot (.) selects the next, then press a label's key."
BY_CLICK = "Label each orange box: click the next one, then press a label's key."
BORDERS_HINT = "Wrong borders: label the box, then drag one of its round handles."
_FLAT_HINT = "A mark replaces any box that it touches."
NESTED_HINT = (
    "Mark mentions inside mentions too. Editing one box confirms the grey ones in and around it, "
    "so remove those that are wrong."
)
# Gives the captions of nested boxes room, and tells a config for nested mentions.
NESTED_RULE = ".pal .sentence .htx-highlight:has(.htx-highlight) { padding: 5px 2px; }"
ALERTS = {
    "if-selected": "A label's key now changes the selected mark, and Backspace removes it. Esc goes on.",
    "if-replaced": "This box has been replaced, and takes no label. Alt+dot (.) selects the next.",
}

_TEMPLATE = """\
<View className="pal spans {revision}">
  <Style>
{style}
  </Style>
{alerts}
  <View visibleWhen="choice-selected" whenTagName="asked" whenChoiceValue="questions">
    <View className="banner questions">
      <View className="title while-open">
        <View className="by-key"><Header size="4" value="{by_key}"/></View>
        <View className="by-click"><Header size="4" value="{by_click}"/></View>
      </View>
      <View className="title when-done">
        <Header size="4" value="All answered. Ctrl+Enter submits."/>
      </View>
      <View className="note"><Header size="5" value="${reason}"/></View>
      <View className="hint">
        <Header size="5" value="{borders} Missing entity: Esc, a label's key, then mark the text."/>
        <Header size="5" value="Grey is the model's guess. You may leave it, or correct it like a box. {overlaps}"/>
      </View>
    </View>
  </View>
  <View visibleWhen="choice-unselected" whenTagName="asked" whenChoiceValue="questions">
    <View className="banner">
      <View className="title">
        <View className="unless-guessed"><Header size="4" value="Mark every entity in this sentence. Ctrl+Enter submits."/></View>
        <View className="if-guessed"><Header size="4" value="Correct the grey guesses. Then A confirms the rest, and Ctrl+Enter submits."/></View>
      </View>
      <View className="note"><Header size="5" value="${reason}"/></View>
      <View className="hint">
        <Header size="5" value="Press a label's key, then mark the text."/>
        <Header size="5" value="What you leave unmarked counts as not an entity.{nested_hint}"/>
        <View className="if-guessed">
          <Header size="5" value="A guess counts only once you confirm it. To change one, click it and press a label's key, or Backspace."/>
        </View>
      </View>
    </View>
  </View>
  <Labels name="label" toName="text">
{labels}
    <Label value="O" html="not an entity" hotkey="0" background="#dc2626"/>
    <Label value="unsure" html="can't tell" hotkey="c" background="#a16207"/>
    <View style="display:none">
      <Label value="?" hotkey="{no_key}" background="#f59e0b"/>
{guesses}
    </View>
  </Labels>
  {context.BEFORE_TAG}
  <View className="sentence"><Text name="text" value="$text" showLabels="true"/></View>
  {context.AFTER_TAG}
  <View className="vouch">
    <Choices name="sentence" toName="text" choice="multiple">
      <Choice value="all_right" html="All of this is right: the grey guesses too, and no entity is missing" hotkey="a"/>
    </Choices>
  </View>
  <View style="display:none">
    <Choices name="asked" toName="text">
      <Choice value="questions" hotkey="{no_key}"/>
    </Choices>
  </View>
</View>
"""


def span_config(labels: Sequence[str], nested: bool = False) -> str:
    """Makes the label config for entities."""
    sheets = stylesheet("banner.css"), stylesheet("span_screen.css", context.STYLE)
    shown = (label_tag(label, key_for(n, _KEYS), colour(n)) for n, label in enumerate(labels))
    return _TEMPLATE.format(
        revision=REVISION,
        style="\n".join([*sheets, sentence_style({label: label for label in labels}, nested)]),
        alerts=alert_tags(ALERTS),
        by_key=BY_KEY,
        by_click=BY_CLICK,
        borders=BORDERS_HINT,
        overlaps=NESTED_HINT if nested else _FLAT_HINT,
        nested_hint=f" {NESTED_HINT}" if nested else "",
        reason=REASON_FIELD,
        no_key=NO_KEY,
        context=context,
        labels="\n".join(f"    {tag}" for tag in shown),
        guesses="\n".join(
            f'      <Label value={quoteattr(GUESS_MARK + label)} hotkey="{NO_KEY}"'
            ' background="#9ca3af"/>'
            for label in labels
        ),
    )


def sentence_style(types: Mapping[str, str], nested: bool) -> str:
    """Writes the CSS of a sentence with regions. `types` gives each label's caption.

    Among `nested` mentions no box is hidden for lying in another or around it.
    """
    captions = {QUESTION: "?", OUTSIDE: "none", UNSURE: "can't tell", **types}
    captions |= {GUESS_MARK + value: caption for value, caption in types.items()}
    boxes = [f'[class*="highlight-{OWN_ID}q{n}-"]' for n in range(_BOXES_WATCHED)]
    # One :has() cannot stand inside another, so each box needs a selector of its own.
    is_open = [
        f".pal:has({box}:--orange:not(:--covered)):not(:has({box} :--replacing))" for box in boxes
    ]
    is_open.append(f".pal:has(:--orange:not({', '.join(boxes)}))")
    # With nothing selected, Alt+. starts over at the first box, whatever its answer.
    by_key = f'{is_open[0]}, .pal:has(.sentence .__active, [class*="highlight-q0-"]:--orange)'
    rules = [f"{selector} {OPEN}" for selector in is_open]
    rules.append(f"{by_key} {{ --by-key: inline; --by-click: none; }}")
    rules += guess_caption_rules({OUTSIDE: "none", **types})
    rules += [NESTED_RULE] if nested else []
    sheet = stylesheet("spans.css", *rules, unused=(":--replacing", ":--covered") if nested else ())
    return sheet + "\n" + caption_rules(captions, ".sentence ")


def guess_caption_rules(captions: Mapping[str, str]) -> list[str]:
    """Writes the CSS that shows, on an open question, the caption of the label that is guessed."""
    return [
        f'.pal .sentence [class*="{guess_mark(value)}-"][data-label$=":?"]::after '
        f'{{ content: "{css_text(caption)}?" !important; }}'
        for value, caption in captions.items()
    ]


def alert_tags(alerts: Mapping[str, str]) -> str:
    """Writes the lines that the stylesheet lays over the banner's title, by their class."""
    return "\n".join(
        f'  <View className="alert {kind}"><Header size="4" value="{text}"/></View>'
        for kind, text in alerts.items()
    )


def region_id(box: Box) -> str:
    """Names a shown box so that the stylesheet knows it as ours, with its guess and nesting."""
    guess = guess_mark(box.guess) if box.guess else ""
    return OWN_ID + box.id + guess + (NESTED_ID if box.is_nested else "")


def guess_mark(label: str) -> str:
    """Stands for a label in a region's id. An older config ignores it, and shows a bare "?"."""
    return f"-is{digest(label).hex()[:6]}"
