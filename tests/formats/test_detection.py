import pytest

from ls_partial_al._formats import detect_format, read_sentences

CONLLU = "# text = Go on\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n2\ton\ton\tADP\t_\t_\t_\t_\t_\t_\n"


@pytest.mark.parametrize(
    ("content", "name", "format"),
    [
        ("Mira B-PER\n", "a.jsonl", "conll"),
        (CONLLU, "a.txt", "conllu"),
        ("{ O\n[ O\n", "a.txt", "conll"),
        ("Mira\tB-PER\nleft\tO\n", "a.tsv", "conll"),
        ("Review\tO\ntext\tO\nMira\tB-PER\n", "a.tsv", "conll"),
        ("Mira\nleft\n", "a.CONLL", "conll"),
        ('{"text": "Mira O"}\n', "a.txt", "jsonl"),
        ("She made a U-turn\nSend an e-mail\n", "a.txt", "text"),
        ("Take the I-95\n", "a.txt", "text"),
        ("My blood type is O\nYours is not.\nHers is.\n", "a.txt", "text"),
        ("[1] See the note.\n", "a.txt", "text"),
        ("{name} has left.\n", "a.txt", "text"),
        ("<user> has left <3\n", "a.txt", "text"),
        ("Well, text\nis, fine\n", "a.txt", "text"),
        ("Text\nMira left, at last.\n", "a.txt", "text"),
        ('[{"data": {"body": "a"}}]', "a.txt", "label-studio"),
        ('{"data": {"body": "a"}}\n', "a.jsonl", "label-studio"),
        ('[\n{"text": "a"},\n{"text": "b"}\n]', "a.jsonl", "label-studio"),
        ('[{"text": "a"}, {"text": "b", "spans": []}]', "a.json", "jsonl"),
        ('{"text": "a", "data": {"page": 1}}', "a.json", "jsonl"),
        ('{\n  "text": "a"\n}', "a.txt", "jsonl"),
        ("id,text\n1,Mira left\n", "a.txt", "csv"),
        ("Word\tTag\nMira\tB-PER\n", "a.txt", "csv"),
        ("Mira,B-PER\nleft,O\n", "a.txt", "csv"),
        ('{"text": "a", "label": ["happy"]}', "a.jsonl", "jsonl"),
        ('{"text": "a", "answer": "accept", "format_version": 1}', "a.jsonl", "jsonl"),
        ("Say yes/no and/or go\nUse I/O\n", "a.txt", "text"),
        ("We need a Plan-B\nSo they say.\nOr not.\n", "a.txt", "text"),
        ("T1\tPER 0 4\tMira\n", "a.txt", "brat"),
    ],
)
def test_content_decides_before_the_extension(saved, content, name, format):
    assert detect_format(saved(content, name)) == format


@pytest.mark.parametrize(
    ("content", "name", "kind"),
    [
        ('[["a", "b"]]', "a.txt", "a JSON array"),
        ('{\n  "words": 3\n}', "a.txt", "JSON of an unknown kind"),
        ('<?xml version="1.0"?>\n<doc/>', "a.txt", "XML"),
        ('<doc id="1">\nMira left.\n</doc>', "a.txt", "XML"),
        ('<?xml version="1.0"?>\n<xmi:XMI xmi:version="2.0"/>', "a.xmi", "UIMA's XMI"),
        ('{"documents": [{"infons": {}, "passages": []}]}', "a.json", "BioC JSON"),
        ('[["Mira left", {"entities": [[0, 4, "PER"]]}]]', "a.json", "spaCy's pairs"),
        ('[{"token": ["Mira"], "subj_start": 0, "obj_start": 0}]', "a.json", "TACRED"),
        ('{"text": {"0": "Mira left", "1": "Go"}}', "a.json", "a data frame"),
        ("#begin document (a); part 000\na 0 0 Mira NNP (PERSON)\n", "a.conll", "CoNLL-2012"),
        ("<START:person> Mira <END> left .\n", "a.train", "OpenNLP"),
        ("(ROOT (S (NP (NNP Mira)) (VP (VBD left))))\n", "a.txt", "a Penn treebank"),
        ("tokens,ner_tags\n\"['Mira', 'left']\",\"[1, 0]\"\n", "a.csv", "a Hugging Face dataset"),
    ],
)
def test_other_format_is_refused_rather_than_read_as_text(saved, refusal, content, name, kind):
    assert f"this looks like {kind}" in refusal(saved(content, name))


def test_named_format_overrides_detection(saved):
    assert read_sentences(saved("Mira B-PER", "a.csv"), "text")[0].text == "Mira B-PER"


def test_conllu_is_refused_even_when_named_conll(saved, refusal):
    assert "token numbers" in refusal(saved(CONLLU), format="conll")


def test_unsupported_format_lists_the_supported(saved, refusal):
    assert "text, csv, jsonl" in refusal(saved("a"), format="docx")


def test_file_of_single_words_suggests_conll(saved, caplog):
    assert len(read_sentences(saved("Mira\nleft\n.\n\nIt\nrained\n"))) == 5
    assert "--from conll" in caplog.text
