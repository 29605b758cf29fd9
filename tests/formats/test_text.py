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
