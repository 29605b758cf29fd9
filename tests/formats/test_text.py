import json

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._formats import read_sentences


def test_each_filled_line_is_an_unlabelled_sentence(saved):
    path = saved(" Mira left. \n\n \nOne\u2028two\x85three\ffour")
    first, second = read_sentences(path)
    assert (first.text, first.words, first.spans) == ("Mira left.", ["Mira", "left", "."], None)
    assert (second.words, second.place) == (["One", "two", "three", "four"], f"{path}, line 4")


def test_sentence_stays_on_one_line_and_lost_labels_are_counted(written, caplog):
    record = {"text": "Mira\r\nleft", "spans": [{"start": 0, "end": 4, "label": "PER"}]}
    assert written([sentence_from_json(record)] * 2, "text") == "Mira left\n" * 2
    [message] = caplog.messages
    assert "spans left out: 2" in message


def test_characters_that_take_no_room_are_spacing(read, chunks, caplog):
    [sentence] = read("\u200eIda\u200b won\u200bit \u2060 \u00ad\n\u200b\n")
    assert sentence.words == ["Ida", "won", "it"]
    record = {"text": sentence.text, "spans": [{"start": 0, "end": 6, "label": "PER"}]}
    assert (chunks(read(json.dumps(record))), caplog.text) == ([("Ida", "PER")], "")


WRAPPED = """The harbour board met on a wet Friday and heard from
the two pilots who had brought the tanker in. Nobody
asked them why the tugs had stayed at the quay while

7
\fthe wind rose.
"""


def test_wrapped_paragraph_advises_documents_which_joins_it_across_pages(read, caplog):
    assert len(read(WRAPPED)) == 5
    assert "--documents joins them" in caplog.text
    assert [s.words[-2] for s in read(WRAPPED, documents=True)] == ["in", "rose"]


@pytest.mark.parametrize(
    "content",
    [
        "Harbour board meets on a wet Friday\nPilots bring the tanker in at last\nTugs stay put.\n",
        "book a table for two at eight tonight\nplay the song that i heard on friday\n",
    ],
)
def test_headlines_and_commands_are_not_taken_for_wrapped(read, caplog, content):
    read(content)
    assert not caplog.records
