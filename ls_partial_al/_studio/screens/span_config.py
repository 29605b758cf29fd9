"""The label config for spans."""

from collections.abc import Sequence
from xml.sax.saxutils import quoteattr

from ls_partial_al._studio.screens import context
from ls_partial_al._studio.screens.controls import (
    NO_KEY,
    UNSURE,
    caption_rules,
    colour,
    key_for,
    label_tag,
    regions_of,
)

QUESTION, OUTSIDE, GUESS_MARK = "?", "O", "~"
LABELS_CONTROL, TEXT_OBJECT = "label", "text"
# Set by the prediction, and hidden. A sentence without it, for whatever reason, is asked in full.
WITH_QUESTIONS = "asked", "questions"

# A, C and 0 are ours; U is Label Studio's "unselect".
_LETTERS = "qwertyiopsdfghjklzxvbnm"
_KEYS = [*"123456789", *_LETTERS, *(f"shift+{letter}" for letter in _LETTERS)]

_TEMPLATE = """\
<View className="pal">
  <Style>
    .pal .lsf-htx-richtext {{ font-size: 22px; line-height: 2.1; margin: 8px 0; }}
    .pal .banner * {{ margin: 0 !important; font-size: 18px !important; }}
    .pal .banner .hint * {{ font-size: 14px !important; line-height: 1.5; font-weight: 400 !important; }}
    .pal .banner {{ padding: 8px 12px; border-left: 4px solid #2563eb; background: #2563eb1a; }}
    .pal .questions {{ border-color: #16a34a; background: #16a34a1a; }}
    .pal .while-open, .pal:has({open}) .when-done {{ display: none; }}
    .pal:has({open}) .while-open {{ display: block; }}
    .pal:has({open}) .questions {{ border-color: #d97706; background: #f59e0b26; }}
    .pal .if-guessed, .pal .vouch {{ display: none; }}
    .pal:has({grey}) .if-guessed, .pal:has({grey}, input[name="questions"]:checked) .vouch {{ display: block; }}
    .htx-highlight area {{ display: inline; }}
    {open} {{ outline: 2px solid #d97706; }}
    {open}::after {{ font-size: 16px !important; }}
    {context.STYLE}
{captions}
  </Style>
  <View visibleWhen="choice-selected" whenTagName="asked" whenChoiceValue="questions">
    <View className="banner questions">
      <View className="while-open">
        <Header size="4" value="Label each orange box: Alt+. selects the next one, then press a key below."/>
      </View>
      <View className="when-done">
        <Header size="4" value="All answered. Ctrl+Enter submits."/>
      </View>
      <View className="hint">
        <Header size="5" value="Wrong borders: press the label's key, then mark the right text over the box. Missing entity: Esc first, then the same."/>
        <Header size="5" value="Grey is the model's guess. You may leave it, or correct it like a box."/>
      </View>
    </View>
  </View>
  <View visibleWhen="choice-unselected" whenTagName="asked" whenChoiceValue="questions">
    <View className="banner">
      <Header size="4" value="Mark every entity in this sentence. Ctrl+Enter submits."/>
      <View className="hint">
        <Header size="5" value="Press a label's key, then mark the text."/>
        <Header size="5" value="What you leave unmarked counts as not an entity."/>
        <View className="if-guessed">
          <Header size="5" value="Grey is a guess, and counts only once you confirm it. A confirms them all; Alt+. selects one, to press its key."/>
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
  <Text name="text" value="$text" showLabels="true"/>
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


def span_config(labels: Sequence[str]) -> str:
    captions = {QUESTION: "?", OUTSIDE: "none", UNSURE: "can't tell"}
    captions |= {label: label for label in labels} | {GUESS_MARK + label: label for label in labels}
    return _TEMPLATE.format(
        open=regions_of(QUESTION),
        grey=f'.htx-highlight[data-label*=":{GUESS_MARK}"]',
        no_key=NO_KEY,
        context=context,
        captions=caption_rules(captions),
        labels="\n".join(
            f"    {label_tag(label, key_for(n, _KEYS), colour(n))}"
            for n, label in enumerate(labels)
        ),
        guesses="\n".join(
            f'      <Label value={quoteattr(GUESS_MARK + label)} hotkey="{NO_KEY}"'
            ' background="#9ca3af"/>'
            for label in labels
        ),
    )
