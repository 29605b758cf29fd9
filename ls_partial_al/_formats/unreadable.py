"""Names the text formats that cannot be read, so that none passes for prose or for another."""

import re
from collections.abc import Sequence

from ls_partial_al._errors import UserError

_AS_JSONL = (
    'Convert it to jsonl, with lines such as {"text": "Mira left", "spans": [{"start": 0, '
    '"end": 4, "label": "PER"}]}.'
)
_AS_WEBANNO = "Export it from INCEpTION or WebAnno as WebAnno TSV 3."
_XML = re.compile(r"<[?!]\w|<!--|<[\w:.-]+(?:\s+[\w:.-]+\s*=[^<>]*)?>(?:\s*<|$)")
JSON_ARRAY = re.compile(r'\[\s*(?:\{|\[\s*["\[{\d]|"(?:[^"\\]|\\.)*"\s*[,\]]|\]$|$)')
# Each format's name, patterns that all occur near its beginning, and what to do.
_Kind = tuple[str, Sequence[str], str]
_JSON_KINDS: Sequence[_Kind] = (
    ("BioC JSON", ['"passages"', '"infons"'], "Download or convert it as PubTator."),
    ("UIMA CAS JSON", ['"%TYPES?"|"%FEATURE_STRUCTURES"|"_referenced_fss"'], _AS_WEBANNO),
    (
        "spaCy 2's JSON",
        ['"paragraphs"', '"orth"'],
        "Make a .spacy file of it with `spacy convert`.",
    ),
    ("spaCy's pairs of text and entities", [r'",\s*\{\s*"entities"\s*:\s*\['], _AS_JSONL),
    ("SQuAD's questions and answers", ['"qas"', '"answer_start"'], _AS_JSONL),
    ("TACRED's JSON", ['"subj_start"', '"obj_start"'], _AS_JSONL),
    ("DocRED's JSON", ['"vertexSet"'], _AS_JSONL),
    ("GLiNER's JSON", ['"tokenized_text"', '"ner"'], _AS_JSONL),
    ("a Dataturks export", ['"content"', '"annotation"', '"points"'], _AS_JSONL),
    ("an Amazon Ground Truth manifest", ['"source"', '"startOffset"', '-metadata"'], _AS_JSONL),
    (
        "a data frame saved by columns",
        [r'\A\s*\{\s*"[^"]*"\s*:\s*\{\s*"0"\s*:'],
        "Save it with to_json(orient='records', lines=True).",
    ),
)
_XML_KINDS: Sequence[_Kind] = (
    ("UIMA's XMI", ["<xmi:XMI"], _AS_WEBANNO),
    ("BioC XML", ["<collection", "<infon|<passage|BioC"], "Download or convert it as PubTator."),
    ("TimeML", ["<TimeML"], "Only `study` reads it, with the pairs of MATRES."),
    ("GATE's XML", ["<GateDocument"], _AS_JSONL),
    ("TEI XML", ["<TEI"], _AS_JSONL),
    ("HTML", ["(?i)<!doctype html|<html"], "Save its text as plain text, and add --documents."),
)
_LINE_KINDS: Sequence[_Kind] = (
    ("CoNLL-2012, as OntoNotes has it", [r"\A#begin document"], "Convert it to IOB tags."),
    ("WebAnno TSV 2", [r"\A ?# ?(?:de\.tudarmstadt|webanno\.custom)\."], _AS_WEBANNO),
    ("MUC's inline tags", [r"<ENAMEX TYPE=.{0,200}</ENAMEX>"], _AS_JSONL),
    ("OpenNLP's inline tags", [r"<START(?::[\w-]+)?> .{0,200} <END>"], _AS_JSONL),
    ("Rasa's YAML", [r"(?m)^nlu:", r"(?m)^ *- intent:"], _AS_JSONL),
    (
        "a Penn treebank",
        [r"\A\( ?\(?(?:ROOT|TOP|S)\s+\([A-Z]"],
        "Convert its phrases to dependencies in CoNLL-U.",
    ),
    (
        "a Git LFS pointer",
        [r"\Aversion https://git-lfs"],
        "Fetch the file itself with `git lfs pull`.",
    ),
)


def check_known_kinds(sample: Sequence[str], place: str) -> None:
    """Refuses a file that shows the marks of a well-known format for which there is no reader."""
    first = sample[0].strip()
    is_json = first.startswith("{") or JSON_ARRAY.match(first)
    kinds = _JSON_KINDS if is_json else (*(_XML_KINDS if _XML.match(first) else ()), *_LINE_KINDS)
    beginning = "\n".join(sample)[:50_000]
    for name, patterns, remedy in kinds:
        if all(re.search(pattern, beginning) for pattern in patterns):
            raise _refusal(name, remedy, place)


def check_is_unstructured(sample: Sequence[str], suffix: str, place: str) -> None:
    """Refuses any other JSON or XML, before it is read as text."""
    first = sample[0].strip()
    if JSON_ARRAY.match(first):
        raise _refusal("a JSON array of an unknown kind", _AS_JSONL, place)
    if first == "{":
        raise _refusal("JSON of an unknown kind", _AS_JSONL, place)
    if _XML.match(first) or suffix in (".xml", ".html", ".tml"):
        raise _refusal("XML or HTML", _AS_JSONL, place)


def _refusal(name: str, remedy: str, place: str) -> UserError:
    remedy += " If it is in one of our formats after all, name that with --from FORMAT."
    return UserError(f"this looks like {name}, which cannot be read.", remedy, place=place)
