"""Reads and writes text with no labels: a sentence a line, or a document."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import is_spacing, tokenize
from ls_partial_al._errors import log
from ls_partial_al._formats.boundaries import is_closed, sentence_ends
from ls_partial_al._formats.conversion_warnings import EMPTY_LOST, ConversionWarnings
from ls_partial_al._formats.documents import split_document, with_lines
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.io.limits import RECORD_CHARACTERS, check_length
from ls_partial_al._formats.reading import Reading

_BREAKS_A_LINE = re.compile(r"[\r\n\0]+")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 3000
_MAY_HOLD_TWO = re.compile(r"""[.!?]["'”’)]*\s+\S|[。！？].{2}""")
# More than a tweet has, so that a file of those stays a line a record.
_PARAGRAPH_TOKENS, _PARAGRAPH_SENTENCES = 70, 3
_MARGINS = range(25, 133)


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a sentence from each line, or splits the file if it is a document."""
    splits = reading.documents
    if splits is None:
        splits = reading.folder is not None or _holds_paragraphs(file, reading.language)
        if not splits and _is_hard_wrapped(file):
            log.warning(
                "%s: each line is read as one sentence, but they seem to be wrapped paragraphs. "
                "--documents joins them, and --no-documents keeps them without this warning.",
                file.name,
            )
    return _split(file, reading) if splits else _lines(file)


def _lines(file: TextFile) -> Iterator[Sentence]:
    for place, line in file.filled_lines():
        check_length(text := line.strip(), place, can_split=True)
        if tokens := tokenize(text):
            yield Sentence(text, tokens, place=place)


def _split(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    name, language = reading.document_name(file.path), reading.language
    if sum(map(len, file.chunks())) <= RECORD_CHARACTERS:
        text = file.text()
        document = Sentence(text, tokenize(text), name)
        yield from with_lines(split_document(document, language=language), file)
        return
    log.info("%s is too long for one document, so each line is one.", file.name)
    for number, line in enumerate(file.lines(), 1):
        document = Sentence(line, tokenize(line), f"{name}-{number}", place=file.place(number))
        yield from split_document(document, language=language)


def _is_hard_wrapped(file: TextFile) -> bool:
    """Whether many lines stop unfinished near one margin, and some go on in the next."""
    lines = [line.strip() for line in file.beginning[:_SAMPLE_LINES]]
    margin = sorted(map(len, lines))[len(lines) * 9 // 10]
    full = [
        following
        for line, following in pairwise(lines)
        if 4 * len(line) >= 3 * margin and not is_closed(line)
    ]
    # Scripts without capitals give no sign at the start of a line.
    running_on = sum(line[:1].isalpha() and not line[:1].isupper() for line in full)
    is_prose = any(is_closed(line) or _MAY_HOLD_TWO.search(line) for line in lines)
    is_wrapped = 5 * len(full) >= 2 * len(lines) and 3 * running_on >= len(full)
    return margin in _MARGINS and is_prose and is_wrapped


def _holds_paragraphs(file: TextFile, language: str) -> bool:
    lines = [line.strip()[:_SAMPLE_CHARACTERS] for line in file.beginning[:_SAMPLE_LINES]]
    doubtful = list(filter(_MAY_HOLD_TWO.search, lines))
    total = sum(map(len, lines))
    if 2 * sum(map(len, doubtful)) <= total:
        return False
    counts = [(line, sum(1 for _ in sentence_ends(line, language))) for line in doubtful]
    in_paragraphs = sum(
        len(line)
        for line, count in counts
        if count >= _PARAGRAPH_SENTENCES and len(tokenize(line)) > _PARAGRAPH_TOKENS
    )
    if 2 * in_paragraphs > total:
        log.info(
            "%s holds paragraphs, so it is split into sentences. --no-documents keeps its lines.",
            file.name,
        )
        return True
    if 2 * sum(len(line) for line, count in counts if count > 1) > total:
        log.warning(
            "%s: each line is read as one sentence, but many seem to hold several. "
            "--documents splits them, and --no-documents keeps them without this warning.",
            file.name,
        )
    return False


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields each sentence's text as one line."""
    for sentence in sentences:
        warnings["labelled sentences written without labels"] += sentence.spans is not None
        line = _BREAKS_A_LINE.sub(" ", sentence.text)
        if not is_spacing(line):
            warnings["sentences respelled to fit a line"] += line != sentence.text
            yield line
        else:
            warnings[EMPTY_LOST] += 1
