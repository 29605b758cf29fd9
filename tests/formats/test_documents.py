from dataclasses import replace

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._data.document import place_of
from ls_partial_al._formats.documents import join_document, split_document, whole_documents


def document(text, *spans, **fields):
    marked = [
        {"id": words, "start": (at := text.index(words)), "end": at + len(words), "label": "X"}
        for words in spans
    ]
    return sentence_from_json({"id": "d", "text": text, "spans": marked or None, **fields})


@pytest.mark.parametrize(
    "marked",
    [
        " |Dr. Li paid $3.50 in the U.S. today.| |Did she?|\r\n\r\n|👩‍🔬 Yes!|\n",
        "|李明在北京工作。||他说：“好。”||你呢？|",
        "|田中さんは東京に行きました。||明日は雨です。|",
        "|田中さんは「大阪へ行きます。」と言った。||明日は雨です。|",
        "|A heading|\n|The first line.|\r\n|No full stop|\n|The end|",
        "|This paragraph was\r\nwrapped by an editor.| |It goes\r\non here.|\r\n",
        "|See example.org/a?b=1 for more.| |Thanks.|",
        "|See Fed. R. Evid. 702 and 9 F. Supp. 2d 4.| |Lund et al. [7] agree.| |I met Ann.| |Go.|",
        "|It is in J. Biol. Chem. 12, Eq. (3), Vol. 7.| |It is known.[3]| |He left.| |9 stayed.|",
    ],
)
def test_a_document_is_split_at_its_sentences_and_joined_again(marked):
    whole = document(marked.replace("|", ""), page=3)
    sentences = split_document(whole)
    assert [sentence.text for sentence in sentences] == marked.split("|")[1::2]
    for number, sentence in enumerate(sentences):
        assert whole.text.startswith(sentence.text, place_of(sentence).start)
        assert (sentence.id, sentence.extra["page"]) == (f"d-{number}", 3)
    assert join_document(sentences) == whole


def test_no_span_is_cut():
    text = "I saw Stop. Look. Listen. It was fun. Really."
    sentences = split_document(document(text, "Stop. Look. Listen", "fun. Really"))
    assert [s.text for s in sentences] == ["I saw Stop. Look. Listen.", "It was fun. Really."]


def test_a_link_across_sentences_comes_back_in_the_document():
    links = [{"from": "Mira", "to": end, "label": "r"} for end in ("Oslo", "Acme")]
    whole = document("Mira left Oslo. Acme wept.", "Mira", "Oslo", "Acme", links=links)
    first, second = split_document(whole)
    assert (len(first.links), second.links) == (1, ())
    assert join_document([first, second]) == whole


def test_an_unanswered_sentence_is_unknown_in_its_document():
    first, second = split_document(document("Mira left. Oslo wept.", "Mira"))
    assert join_document([first, second.unlabelled()]).unknown_tokens == {3, 4, 5}


def test_only_a_document_with_all_its_sentences_is_whole():
    a, b, c = split_document(document("One left. Two left. Three left."))
    plain = replace(a, extra={"doc_id": "d", "doc_start": 0})
    groups = whole_documents([a, c, b, c, plain, a, b, c, a, b])
    assert [len(group) for group, _ in groups] == [1, 1, 1, 1, 1, 3, 1, 1]


@pytest.mark.parametrize("piece", ["李明在北京工作。", "word ", "字"])
def test_a_long_paragraph_gives_no_overlong_sentence(piece):
    whole = document(piece * 4000)
    sentences = split_document(whole)
    assert max(len(sentence.text) for sentence in sentences) <= 3000
    assert join_document(sentences) == whole
