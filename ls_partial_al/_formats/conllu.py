"""Reads and writes CoNLL-U, the format of Universal Dependencies."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from ls_partial_al._data.sentence import Sentence, Source, head_cycles
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.conllu_plus import DECLARATION, USUAL, Declared
from ls_partial_al._formats.conversion_warnings import EMPTY_LOST, ConversionWarnings
from ls_partial_al._formats.io.files import TextFile, no_sentences
from ls_partial_al._formats.io.limits import SENTENCE_CHARACTERS, too_many_lines
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.reading import Reading
from ls_partial_al._formats.words import joined, text_and_tokens

# The key of `Sentence.extra` for `Kept`. It also says that the columns are `Columns`.
KEPT_KEY = "conllu"
BLANK = "_"
NO_SPACE_AFTER = "SpaceAfter=No"
MODEL_HEAD = "HeadSource=Model"

RANGE_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
EMPTY_NODE_ID = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")
_COLUMN_NAMES = " ".join(USUAL)
_ID, _FORM, _LEMMA, _UPOS, _XPOS, _FEATS, _HEAD, _DEPREL, _DEPS, _MISC = range(10)
_WIDTH = 10
_NUMBER = re.compile(r"[0-9]{1,9}")
_FIX_THE_HEAD = "Fix the head, or write _ to leave it unknown."
_UNIVERSAL_TAG = re.compile(
    "ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X"
)
_BREAKS_A_CELL = re.compile(r"[\t\n\r\0]")
_BREAKS_A_LINE = re.compile(r"[\n\r\0]")
_RESPELLED = "words, labels or ids respelled to fit the format"


class Columns(NamedTuple):
    """A word's `Sentence.columns`. Any columns after the file's tenth follow these."""

    upos: str = BLANK
    xpos: str = BLANK
    lemma: str = BLANK
    feats: str = BLANK
    deps: str = BLANK
    misc: str = BLANK


_KNOWN = len(Columns._fields)


class Kept(NamedTuple):
    """The parts of a sentence's lines that are neither its words nor its tree."""

    # How many words the sentence had, since ranges and empty nodes refer to them by number.
    words: int
    comments: list[str]
    # The lines of multiword ranges and empty nodes.
    nodes: list[str]


def comment_value(comments: Sequence[str], key: str) -> str | None:
    """The value of the last `# key = value` comment that has this key."""
    for comment in reversed(comments):
        name, equals, value = comment.partition("=")
        if equals and name.strip("# \t") == key:
            return value.strip()
    return None


class _Row(NamedTuple):
    """A line's place and its cells."""

    place: str
    cells: list[str]


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a treebank. A head of _ is unknown."""
    rows, declared, names = None, None, None
    for comments, rows in _blocks(file):
        if (given := comment_value(comments, DECLARATION)) and given.split() != names:
            if names is not None:
                cause = "the file declares other columns here than above."
                raise UserError(cause, "Make it two files.", place=rows[0].place)
            declared = Declared(names := given.split(), file, reading.remarks)
        yield (
            _declared_sentence(comments, rows, declared) if declared else _sentence(comments, rows)
        )
    if rows is None:
        raise no_sentences("the file holds only comments.", file.name)


def _blocks(file: TextFile) -> Iterator[tuple[list[str], list[_Row]]]:
    comments: list[str] = []
    rows: list[_Row] = []
    for number, line in enumerate(chain(file.lines(), [""]), 1):
        if len(rows) + len(comments) > SENTENCE_CHARACTERS:
            raise too_many_lines(file.place(number))
        if line.lstrip().startswith("#"):
            _check_comment(bool(rows), file.place(number))
            comments.append(line.lstrip())
        elif line.strip():
            rows.append(_Row(file.place(number), line.lstrip(" ").split("\t")))
        elif rows:
            yield comments, rows
            comments, rows = [], []
    if comments:
        log.warning(
            "%s: comments with no sentence after them left out: %d.", file.name, len(comments)
        )


def _check_comment(follows_words: bool, place: str) -> None:
    if follows_words:
        remedy = "Move it above the sentence's first word, or end the sentence with a blank line."
        raise UserError("this comment is inside a sentence.", remedy, place=place)


def _declared_sentence(comments: list[str], rows: Sequence[_Row], declared: Declared) -> Sentence:
    usual = [
        _Row(place, declared.usual_cells(cells, number, place))
        for number, (place, cells) in enumerate(rows, 1)
    ]
    comments = [declared.comment(c) if comment_value([c], DECLARATION) else c for c in comments]
    sentence = _sentence(comments, usual)
    words = [
        given.cells
        for given, row in zip(rows, usual, strict=True)
        if row.cells[_ID].strip().isdigit()
    ]
    return declared.with_spans(sentence, words)


def _sentence(comments: list[str], rows: Sequence[_Row]) -> Sentence:
    _check_widths(rows)
    words, nodes = _words_and_nodes(rows)
    text, tokens = text_and_tokens(
        [_form(word) for word in words],
        comment_value(comments, "text"),
        [NO_SPACE_AFTER not in _attributes(word) for word in words],
    )
    kept = Kept(len(words), comments, ["\t".join(node.cells) for node in nodes])
    sentence = Sentence(
        text,
        tokens,
        comment_value(comments, "sent_id") or None,
        columns=tuple(map(_columns, words)),
        extra={KEPT_KEY: kept._asdict()},
        place=rows[0].place,
    )
    return _with_tree(sentence, words)


def _check_widths(rows: Sequence[_Row]) -> None:
    for place, cells in rows:
        if len(cells) < _WIDTH:
            raise UserError(
                f"the line has {len(cells)} column{'s' * (len(cells) > 1)}, but CoNLL-U has 10.",
                f"Give {_COLUMN_NAMES} with a tab between each two, and _ for an empty one.",
                place=place,
            )
    # Further columns are kept, but a single wider line has a stray tab, which shifts its cells.
    narrowest = min((len(cells) for _, cells in rows if cells[_ID].isdigit()), default=_WIDTH)
    for place, cells in rows:
        if any(cell.strip() for cell in cells[narrowest:]):
            cause = f"the line has {len(cells)} columns, but another word here has {narrowest}."
            raise UserError(cause, "Remove the stray tab, or add the missing cell.", place=place)


def _words_and_nodes(rows: Sequence[_Row]) -> tuple[list[_Row], list[_Row]]:
    words: list[_Row] = []
    nodes: list[_Row] = []
    word_count = sum(row.cells[_ID].strip().isdigit() for row in rows)
    for row in rows:
        given = row.cells[_ID].strip()
        if given == str(len(words) + 1):
            words.append(row)
        elif _node_fits(given, len(words), word_count):
            nodes.append(row)
        else:
            raise UserError(
                f"the id {given[:40]!r} does not fit where word {len(words) + 1} is due, in a "
                f"sentence of {word_count} words.",
                "Number the words 1, 2, 3, with a range such as 2-3 before its words and an empty "
                "node such as 2.1 after its word. End each sentence with a blank line.",
                place=row.place,
            )
    if not words:
        raise UserError("the sentence has no words.", "Remove it.", place=rows[0].place)
    return words, nodes


def _node_fits(node_id: str, words_before: int, word_count: int) -> bool:
    last = int(match[2]) if (match := RANGE_ID.fullmatch(node_id)) else None
    is_within = last is None or words_before < last <= word_count
    return is_within and _words_before(node_id) == words_before


def _form(word: _Row) -> str:
    if not word.cells[_FORM]:
        cause = f"word {word.cells[_ID]} is empty."
        raise UserError(cause, "Write the word in the second column.", place=word.place)
    return word.cells[_FORM]


def _attributes(word: _Row) -> list[str]:
    return word.cells[_MISC].rstrip(" ").split("|")


def _columns(word: _Row) -> tuple[str, ...]:
    cells, misc = word.cells, word.cells[_MISC]
    if MODEL_HEAD in (attributes := _attributes(word)):
        misc = "|".join(item for item in attributes if item != MODEL_HEAD) or BLANK
    known = Columns(cells[_UPOS], cells[_XPOS], cells[_LEMMA], cells[_FEATS], cells[_DEPS], misc)
    return (*known, *cells[_WIDTH:])


def _with_tree(sentence: Sentence, words: Sequence[_Row]) -> Sentence:
    heads = tuple(_head(word, len(words)) for word in words)
    deprels = tuple(_deprel(word) for word in words)
    if all(cell is None for cell in (*heads, *deprels)):
        return sentence
    if cycle := next(head_cycles(heads), None):
        cause = f"the heads run in a circle through word {cycle[0]}."
        raise UserError(cause, _FIX_THE_HEAD, place=words[cycle[0] - 1].place)
    sources = tuple(map(_source, words, heads))
    return replace(
        sentence, heads=heads, deprels=deprels, head_sources=sources if "model" in sources else None
    )


def _head(word: _Row, word_count: int) -> int | None:
    number, head = word.cells[_ID], word.cells[_HEAD].strip()
    if not _NUMBER.fullmatch(head) and _NUMBER.fullmatch(word.cells[_DEPS]):
        cause = f"word {number} has its head in column 9, as in CoNLL-2009."
        raise UserError(cause, f"Put these ten first: {_COLUMN_NAMES}.", place=word.place)
    if head == BLANK:
        return None
    if not _NUMBER.fullmatch(head):
        cause = f"word {number} has head {head[:40]!r}, which is not a word's number."
        raise UserError(cause, _FIX_THE_HEAD, place=word.place)
    if int(head) > word_count:
        cause = f"word {number} has head {head}, but the sentence has {word_count} words."
        raise UserError(cause, _FIX_THE_HEAD, place=word.place)
    return int(head)


def _deprel(word: _Row) -> str | None:
    deprel = word.cells[_DEPREL].strip()
    return None if deprel in (BLANK, "") else deprel


def _source(word: _Row, head: int | None) -> Source | None:
    if MODEL_HEAD in _attributes(word):
        return "model"
    return None if head is None else "human"


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields a treebank's lines. Sentences that came from CoNLL-U keep comments and columns."""
    all_kept = (_kept(sentence, ConversionWarnings()) for sentence in sentences)
    ids = UniqueNames((comment_value(k.comments, "sent_id") for k in all_kept if k), on_disk=True)
    for number, sentence in enumerate(sentences, 1):
        kept = _kept(sentence, warnings)
        if not sentence.tokens:
            warnings[EMPTY_LOST] += 1
            continue
        warnings["sentences that no longer show they have no span"] += sentence.spans == ()
        if kept:
            yield from _as_it_was_read(sentence, kept, warnings)
        else:
            yield from _made_afresh(sentence, _sent_id(sentence, number, ids, warnings), warnings)
        yield ""


def _kept(sentence: Sentence, warnings: ConversionWarnings) -> Kept | None:
    """What was kept when the sentence was read from CoNLL-U. None if that no longer fits."""
    match sentence.extra.get(KEPT_KEY):
        case None:
            return None
        case {"words": int(words), "comments": list(comments), "nodes": list(nodes)} if (
            words == len(sentence.tokens) == len(sentence.columns or ())
            and all(len(cells) >= _KNOWN for cells in sentence.columns or ())
            and all(_is_a_line(line) and line.startswith("#") for line in comments)
            and all(_is_a_line(line) and _words_before(line) is not None for line in nodes)
        ):
            return Kept(words, comments, nodes)
    warnings["sentences whose CoNLL-U comments and columns no longer fit their words"] += 1
    return None


def _is_a_line(value: object) -> bool:
    return isinstance(value, str) and not _BREAKS_A_LINE.search(value)


def _words_before(node: str) -> int | None:
    node_id = node.partition("\t")[0].strip()
    if match := RANGE_ID.fullmatch(node_id):
        return int(match[1]) - 1
    return int(match[1]) if (match := EMPTY_NODE_ID.fullmatch(node_id)) else None


def _as_it_was_read(sentence: Sentence, kept: Kept, warnings: ConversionWarnings) -> Iterator[str]:
    nodes_after = defaultdict(list)
    for node in kept.nodes:
        nodes_after[_words_before(node)].append(node)
    yield from kept.comments
    yield from nodes_after[0]
    for index, (form, cells) in enumerate(zip(sentence.words, sentence.columns or (), strict=True)):
        yield _word_line(sentence, index, form, cells, warnings)
        yield from nodes_after[index + 1]


def _sent_id(
    sentence: Sentence, number: int, ids: UniqueNames, warnings: ConversionWarnings
) -> str:
    if sentence.id in (None, ""):
        return ids.claim(str(number))
    # UD keeps the slash for parallel treebanks.
    sent_id = ids.claim(_tidied(re.sub(r"[\s/\0]", "_", str(sentence.id))))
    warnings[_RESPELLED] += sent_id != str(sentence.id)
    return sent_id


def _made_afresh(sentence: Sentence, sent_id: str, warnings: ConversionWarnings) -> Iterator[str]:
    forms = [_tidied(word) for word in sentence.words]
    warnings[_RESPELLED] += sum(map(str.__ne__, forms, sentence.words))
    space_after = [one[1] < other[0] for one, other in pairwise(sentence.tokens)]
    text = sentence.text.strip()
    is_made_of_them = "".join(text.split()) == "".join("".join(forms).split())
    if text.splitlines() != [text] or not is_made_of_them or forms != sentence.words:
        text, _ = joined(forms, space_after)
    warnings["texts respelled to match their words"] += text != sentence.text.strip()
    yield f"# sent_id = {sent_id}"
    yield f"# text = {unicodedata.normalize('NFC', text)}"
    columns = sentence.columns or ()
    if len(columns) != len(forms):
        columns = ((),) * len(forms)
    warnings["columns after the part of speech left out"] += sum(len(row[1:]) for row in columns)
    for index, (form, row, spaced) in enumerate(
        zip(forms, columns, [*space_after, True], strict=True)
    ):
        tag = _tidied(row[0]).replace(" ", "_") if row else BLANK
        upos, xpos = (tag, BLANK) if _UNIVERSAL_TAG.fullmatch(tag) else (BLANK, tag)
        cells = Columns(upos, xpos, misc=BLANK if spaced else NO_SPACE_AFTER)
        yield _word_line(sentence, index, form, cells, warnings)


def _tidied(cell: str) -> str:
    """A cell as UD wants it: in NFC, with no white space but single spaces inside."""
    return unicodedata.normalize("NFC", " ".join(cell.replace("\0", " ").split())) or BLANK


def _word_line(
    sentence: Sentence, index: int, form: str, cells: Sequence[str], warnings: ConversionWarnings
) -> str:
    upos, xpos, lemma, feats, deps, misc = cells[:_KNOWN]
    head = sentence.heads[index] if sentence.heads else None
    deprel = sentence.deprels[index] if sentence.deprels else None
    if sentence.head_sources and sentence.head_sources[index] == "model":
        misc = MODEL_HEAD if misc in (BLANK, "") else f"{misc}|{MODEL_HEAD}"
    tree = [BLANK if head is None else str(head), deprel or BLANK]
    line = [str(index + 1), form, lemma, upos, xpos, feats, *tree, deps, misc, *cells[_KNOWN:]]
    if _BREAKS_A_CELL.search("".join(line)):
        warnings[_RESPELLED] += 1
        line = [_BREAKS_A_CELL.sub(" ", cell) for cell in line]
    return "\t".join(line)
