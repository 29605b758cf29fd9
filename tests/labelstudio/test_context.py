from dataclasses import replace
from xml.etree import ElementTree

import pytest

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._demo.sample import usual_schema
from ls_partial_al._formats.documents import split_document
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.screens.context import context_fields
from tests.support import sentence


def test_neighbours_stop_at_the_ends_of_a_document(new_campaign):
    campaign = new_campaign([sentence("Two"), sentence("Alone")])
    named = {"One": "a", "Two": "a", "Three": "a", "Other": 7, "Last": 7}
    import_sentences(
        campaign, [replace(sentence(t), id=t, extra={"doc_id": named[t]}) for t in named], "pool"
    )
    assert [campaign.ledger.sentences.neighbours(text) for text in ("Alone", *named)] == [
        (None, None),
        (None, "Two"),
        ("One", "Three"),
        ("Two", None),
        (None, "Last"),
        ("Other", None),
    ]


def test_a_sentence_beyond_a_gap_is_no_neighbour(new_campaign):
    first, second, _, last = split_document(sentence("Ada came. Bo left. Cy sang. Di slept."))
    neighbours = new_campaign([first, second, last]).ledger.sentences.neighbours
    assert (neighbours(second.text), neighbours(last.text)) == (("Ada came.", None), (None, None))


def test_a_long_neighbour_shows_the_end_that_touches_the_sentence():
    long = "first " + "word " * 500 + "last"
    before, after = context_fields(long, long).values()
    assert before.startswith("…") and before.endswith("last") and len(before) < 300
    assert after.startswith("first") and after.endswith("…") and len(after) < 300
    assert context_fields(None, None) == {}


@pytest.mark.parametrize("task", ["ner", "parse", "relations", "events"])
def test_a_config_from_before_there_was_context_lacks_nothing(task):
    screen = make_screen(usual_schema(task))
    lines = screen.label_config().splitlines()
    older = [line for line in lines if "context" not in line]
    assert len(older) < len(lines) and screen.lack("\n".join(older)) is None
    # Label Studio refuses a task that lacks the field of a tag with a name.
    named = ElementTree.fromstring(screen.label_config()).findall(".//*[@name][@value]")
    assert not [tag for tag in named if "pal_" in tag.get("value")]
