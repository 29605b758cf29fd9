"""The table of formats: how each is read and written, and what it can hold."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats import (
    ace,
    brat,
    conll,
    conllu,
    doccano,
    dygie,
    huggingface,
    jsonl,
    label_studio,
    oneie,
    prodigy,
    pubtator,
    spacy,
    spert,
    tables,
    text,
    webanno,
    workbooks,
)
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, Feature
from ls_partial_al._formats.io.output import write_bytes, write_folder, write_lines
from ls_partial_al._formats.reading import Reading


@dataclass(frozen=True)
class Format:
    """A file format. To add one, give it a module, a row in `REGISTRY` and a rule in `detect`."""

    # Takes a `TextFile`, or a path if the format `opens_files` itself.
    read: Callable[[Any, Reading], Iterator[Sentence]]
    # Makes the lines, bytes or files that `save` stores. None if the format is only read.
    write: Callable[[Iterable[Sentence], ConversionWarnings], Iterable[Any]] | None
    # Whatever else a sentence has is counted in a warning. None holds everything.
    holds: Collection[Feature] | None = None
    suffixes: Collection[str] = ()
    save: Callable[[Iterable[Any], Path | None], None] = write_lines
    opens_files: bool = False
    # Whether `write` goes through the sentences only once. Else they are spooled to disk first.
    is_one_pass: bool = False
    # Whether it puts a document together again, if it gets all its sentences in order.
    joins_documents: bool = False
    # Who heeds --documents: `read` itself, its caller afterwards, or nobody.
    splitting: Literal["own", "after", "never"] = "own"


_GRAPH: set[Feature] = {"tokens", "id", "document id", "spans", "links"}
_DOCUMENT: set[Feature] = {"spacing", "document id", "offsets", "spans"}
_STANDOFF: set[Feature] = {*_DOCUMENT, "triggers", "links", "far links"}
_RECORD: set[Feature] = {"tokens", "id", "fields"}

REGISTRY = {
    "text": Format(text.read, text.write, {"spacing"}, (".txt", ".text"), is_one_pass=True),
    "csv": Format(tables.read, tables.write, suffixes=(".csv", ".tsv"), joins_documents=True),
    "jsonl": Format(
        jsonl.read,
        jsonl.write,
        suffixes=(".jsonl", ".ndjson", ".json"),
        is_one_pass=True,
        splitting="after",
    ),
    "conll": Format(
        conll.read,
        conll.write,
        {"tokens", "columns", "spans", "open sides"},
        (".conll", ".iob", ".iob2", ".bio", ".bmes", ".bioes", ".bilou"),
    ),
    "conllu": Format(
        conllu.read,
        conllu.write,
        {"tokens", "spacing", "id", "columns", "trees"},
        [".conllu", ".conllup"],
        splitting="never",
    ),
    "brat": Format(brat.read, brat.write, _STANDOFF, [".ann"], write_folder, joins_documents=True),
    "label-studio": Format(
        label_studio.read,
        label_studio.write,
        {*_STANDOFF, *_RECORD, "open sides", "open insides", "confidences", "rivals"},
        is_one_pass=True,
        joins_documents=True,
    ),
    "huggingface": Format(huggingface.read, huggingface.write, is_one_pass=True, splitting="after"),
    "doccano": Format(
        doccano.read,
        doccano.write,
        {*_DOCUMENT, "id", "fields", "links", "far links"},
        joins_documents=True,
    ),
    "prodigy": Format(
        prodigy.read,
        prodigy.write,
        {*_DOCUMENT, *_RECORD, "links", "far links", "rivals"},
        is_one_pass=True,
        splitting="after",
    ),
    "pubtator": Format(
        pubtator.read,
        pubtator.write,
        {"spacing", "offsets", "spans", "id"},
        [".pubtator"],
        joins_documents=True,
    ),
    "oneie": Format(oneie.read, oneie.write, {*_GRAPH, "triggers", "spacing"}, splitting="never"),
    "dygie": Format(dygie.read, dygie.write, {*_GRAPH, "triggers"}, splitting="never"),
    "spert": Format(spert.read, spert.write, _GRAPH, is_one_pass=True, splitting="never"),
    "spacy": Format(
        spacy.read,
        spacy.write,
        {*_DOCUMENT, *_RECORD, "trees"},
        [".spacy"],
        write_bytes,
        opens_files=True,
    ),
    "webanno": Format(webanno.read, None, splitting="never"),
    "xlsx": Format(workbooks.read, None, suffixes=(".xlsx", ".xlsm"), opens_files=True),
    "ace": Format(ace.read, None, opens_files=True, splitting="never"),
}
BY_SUFFIX = {suffix: name for name, format in REGISTRY.items() for suffix in format.suffixes}
