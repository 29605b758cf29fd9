"""From sentences to CoNLL-U lines."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats.conllu.layout import (
    BLANK,
    EMPTY_NODE_ID,
    KEPT_KEY,
    MODEL_HEAD,
    NO_SPACE_AFTER,
    RANGE_ID,
    Columns,
    Kept,
    comment_value,
)
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, count_links
from ls_partial_al._formats.names import UniqueNamesOnDisk
from ls_partial_al._formats.words import aligned, joined

_UNIVERSAL_TAG = re.compile(
    "ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X"
)
_BREAKS_A_CELL = re.compile(r"[\t\n\r\0]")
_BREAKS_A_LINE = re.compile(r"[\n\r\0]")
_RESPELLED = "words, labels or ids respelled to fit the format"
_KNOWN = len(Columns._fields)


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    all_kept = (_kept(sentence, ConversionWarnings()) for sentence in sentences)
    ids = UniqueNamesOnDisk(comment_value(kept.comments, "sent_id") for kept in all_kept if kept)
    for number, sentence in enumerate(sentences, 1):
        kept = _kept(sentence, warnings)
        if not sentence.tokens:
            warnings["empty sentences left out"] += 1
            continue
        warnings["spans left out"] += len(sentence.spans or ())
        warnings["sentences that no longer show they have no span"] += sentence.spans == ()
        count_links(sentence, warnings)
        if kept:
            yield from _as_it_was_read(sentence, kept, warnings)
        else:
            yield from _made_afresh(sentence, _sent_id(sentence, number, ids, warnings), warnings)
        yield ""


def _kept(sentence: Sentence, warnings: ConversionWarnings) -> Kept | None:
    """None unless the sentence was read from CoNLL-U, and what was kept of that still fits."""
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
    sentence: Sentence, number: int, ids: UniqueNamesOnDisk, warnings: ConversionWarnings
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
    if text.splitlines() != [text] or aligned(forms, text) is None or forms != sentence.words:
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
    """UD wants NFC, and no white space but single spaces inside a cell."""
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
