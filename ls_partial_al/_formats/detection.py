"""Which format a file is in.

Most lines decide, never all, so that a broken line reaches the right reader and is reported there.
Any file can be read as text, so whatever looks structured is refused before it comes to that.
"""

import re
from collections.abc import Callable, Sequence

from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.ace import is_named_like_a_document
from ls_partial_al._formats.conll import DOCSTART, split_cells
from ls_partial_al._formats.files import TextFile
from ls_partial_al._formats.json_detection import relation_format
from ls_partial_al._formats.sources import unpacked_name
from ls_partial_al._formats.tags import parse_tag

_SAMPLE_LINES = 1000
_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".conll": "conll",
    ".conllu": "conllu",
    ".iob": "conll",
    ".iob2": "conll",
    ".bio": "conll",
}
_JSON_OBJECT = re.compile(r"""\s*\{\s*(?:["'“].*:|"\w|\w+\s*:|\}\s*$)""")
_JSON_ARRAY = re.compile(r'\[\s*(?:\{|\[\s*["\[{\d]|"(?:[^"\\]|\\.)*"\s*[,\]]|\]$|$)')
_XML = re.compile(r"<[?!]\w|<!--|<[\w:.-]+(?:\s+[\w:.-]+\s*=[^<>]*)?>(?:\s*<|$)")
_CONLLU_WORD = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){5}\t(?:\d+|_)\t")
_BRAT_SPAN = re.compile(r"T\d+\t\S+ \d+ \d+")
_TAG_AFTER_COMMA = re.compile(r'[,;|]"?(?:O|[BI]-[^\s,;]+)\s*$')
# Prose may end in "e-mail", "U-turn" or "I-95", but hardly in one of these.
_PLAIN_TAG = re.compile(r"[O_]|[BI]-\D.*|[ESLU]-[A-Z_]{2,}")


def detect(file: TextFile) -> str:
    sample = file.beginning[:_SAMPLE_LINES]
    suffix = unpacked_name(file.path).suffix.lower()
    if format := relation_format(file):
        return format
    if _most(sample, _JSON_OBJECT.match) and not _JSON_ARRAY.match(sample[0].strip()):
        return "jsonl"
    if _is_conllu(sample, suffix):
        return "conllu"
    if suffix != ".csv" and _is_tagged(sample):
        return "conll"
    if is_named_like_a_document(file.path):
        return "ace"
    if other_format := _other_format(sample, suffix):
        raise _refusal(file, other_format)
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    _warn_if_hardly_prose(sample, file)
    return "text"


def _most(lines: Sequence[str], test: Callable[[str], object]) -> bool:
    return bool(lines) and 2 * sum(1 for line in lines if test(line)) >= len(lines)


def _is_conllu(sample: Sequence[str], suffix: str) -> bool:
    rows = [line for line in sample if not line.startswith("#")]
    if suffix == ".conllu":
        # An editor may have turned the tabs into spaces, which the reader will point out.
        rows = [re.sub(" +", "\t", row) if "\t" not in row else row for row in rows]
    return _most(rows, _CONLLU_WORD.match)


def _is_tagged(sample: Sequence[str]) -> bool:
    rows = [split_cells(line) for line in sample]
    if any(cells[0] == DOCSTART for cells in rows):
        return True
    tags = [cells[-1] for cells in rows if len(cells) > 1 and parse_tag(cells[-1])]
    if 2 * len(tags) >= len(rows):
        return len(tags) > 2 or any(map(_PLAIN_TAG.fullmatch, tags))
    # Tags with no prefix, or a tag column that is not the last, which the reader will point out.
    same_width = len({len(cells) for cells in rows}) == 1
    return same_width and 4 * sum("O" in cells[1:] for cells in rows) >= max(len(rows), 8)


def _other_format(sample: Sequence[str], suffix: str) -> str | None:
    first = sample[0].strip()
    if _JSON_ARRAY.match(first):
        return "a JSON array, such as a Label Studio export"
    if first == "{":
        return "JSON that is spread over several lines"
    if _XML.match(first) or suffix in (".xml", ".html", ".tml"):
        return "XML or HTML"
    if _BRAT_SPAN.match(first) or suffix == ".ann":
        return "a brat annotation file"
    if suffix in (".csv", ".tsv") or _most(sample, _TAG_AFTER_COMMA.search):
        return "a CSV or TSV table"
    return None


def _refusal(file: TextFile, other_format: str) -> UserError:
    return UserError(
        f"this looks like {other_format}, which cannot be read yet.",
        "Convert it to text, jsonl or conll. If it is in a supported format after all, "
        "name that with --from FORMAT.",
        place=file.name,
    )


def _warn_if_hardly_prose(sample: Sequence[str], file: TextFile) -> None:
    # Scripts without spaces have one cell a line too, but their lines are not ASCII.
    one_word_a_line = all(len(split_cells(line)) == 1 for line in sample)
    if len(sample) >= 5 and one_word_a_line and _most(sample, str.isascii):
        log.warning(
            "%s: each line is one word, and is read as a sentence. "
            "If blank lines end the sentences, use --from conll.",
            file.name,
        )
    elif all("\t" in line.strip() for line in sample):
        log.warning(
            "%s: the lines hold tabs, but do not end in tags, so each whole line is read as a "
            "sentence. If this is a table, keep only its text column.",
            file.name,
        )
