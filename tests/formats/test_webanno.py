import pytest

from ls_partial_al._formats.documents import join_document
from tests.support import links

API = "de.tudarmstadt.ukp.dkpro.core.api"


def tsv(layers, body):
    rows = (line if line.startswith("#") else "\t".join(line.split()) for line in body.splitlines())
    return "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", *rows, ""])


DOCUMENT = tsv(
    [
        f"#T_SP={API}.lexmorph.type.pos.POS|PosValue",
        f"#T_SP={API}.ner.type.NamedEntity|identifier|value",
        f"#T_RL=webanno.custom.Tie|kind|BT_{API}.ner.type.NamedEntity",
    ],
    r"""
#Text=🙂 Ida runs Oslo Port.
1-1 0-2 🙂 SYM _ _ _ _
1-2 3-6 Ida NNP * PER _ _
1-3 7-11 runs VBZ _ _ _ _
1-4 12-16 Oslo NNP *[1]|*[2] ORG\_GOV[1]|LOC[2] runs 1-2[0_1]
1-5 17-21 Port NNP *[1] ORG\_GOV[1] _ _
1-6 21-22 . . _ _ _ _

#Sentence.id=last
#Text=Bergen-born
#Text=Bo \[sic
2-1 24-35 Bergen-born JJ _ _ _ _
2-1.1 24-30 Bergen _ * LOC saw 1-2
2-2 36-38 Bo NNP * * _ _
2-3 39-43 \[sic X _ _ _ _""",
)


def test_stacked_and_partial_spans_and_their_relations_are_read(read, chunks):
    first, second = sentences = read(DOCUMENT, "port.tsv")
    assert [(s.id, s.text) for s in sentences] == [
        ("port-0", "🙂 Ida runs Oslo Port."),
        ("last", "Bergen-born\nBo [sic"),
    ]
    found = [("Ida", "PER"), ("Oslo Port", "ORG_GOV"), ("Oslo", "LOC"), ("Bergen", "LOC")]
    assert chunks(sentences) == found
    assert sorted(links(join_document(sentences))) == ["Ida runs Oslo Port", "Ida saw Bergen"]
    assert (first.columns[1], second.unknown_tokens) == (("NNP",), {2})


def test_dependencies_are_a_tree_and_say_nothing_of_mentions(read):
    layers = [
        f"#T_SP={API}.lexmorph.type.pos.POS|PosValue",
        f"#T_RL={API}.syntax.type.dependency.Dependency|DependencyType|flavor|BT_POS",
    ]
    body = "#Text=Ida won\n1-1 0-3 Ida NNP nsubj basic 1-2\n1-2 4-7 won VBD ROOT basic 1-2"
    [sentence] = read(tsv(layers, body))
    assert (sentence.heads, sentence.deprels, sentence.spans) == ((2, 0), ("nsubj", "root"), None)


def test_slots_are_an_events_arguments(read):
    layers = ["#T_SP=my.Event|type|ROLE_my.Event:args_my.Link|my.Person", "#T_SP=my.Person|"]
    body = "1-1 0-3 Ida _ _ _ *\n1-2 4-7 met Meet host;guest 1-1;1-3[4] _\n1-3 8-10 Bo _ _ _ *[4]"
    [sentence] = read(tsv(layers, body))
    assert sorted(links(sentence)) == ["met guest Bo", "met host Ida"]
    assert [(s.label, s.kind) for s in sentence.spans[:2]] == [
        ("Meet", "trigger"),
        ("Person", "entity"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("VBZ\t_", "VBZ", "line 10: the line has 7 columns"), ("7-11", "7", "line 10: this line")],
)
def test_fault_is_named_with_its_line(saved, refusal, old, new, message):
    assert message in refusal(saved(DOCUMENT.replace(old, new)))
