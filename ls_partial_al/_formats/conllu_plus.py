"""CoNLL-U Plus: a treebank that declares its own columns, which may hold entities."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from ls_partial_al._data.sentence import Sentence, in_text_order
from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.reading import Remarks
from ls_partial_al._formats.tag_columns import are_chunks
from ls_partial_al._formats.tags import OUTSIDE, Tag, parse_tag, with_tags

DECLARATION = "global.columns"
USUAL = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_EMPTY = ("_", "*", "")


class Declared:
    """A file's own columns, and which of them hold entity tags."""

    def __init__(self, names: Sequence[str], file: TextFile, remarks: Remarks) -> None:
        self._names = [name.upper() if name.upper() in USUAL else name for name in names]
        if "FORM" not in self._names:
            cause = f"the file declares no column FORM (it has: {' '.join(names)[:200]})."
            raise UserError(cause, "Call that of the words so.", place=file.name)
        others = [n for n, name in enumerate(self._names) if name not in USUAL]
        values: dict[int, set[str]] = defaultdict(set)
        for cells in (line.split("\t") for line in file.lines() if not line.startswith("#")):
            for column in others if len(cells) >= len(names) else ():
                values[column].add(cells[column].strip())
        self._meanings = {n: tags for n in others if (tags := _entity_tags(values[n]))}
        # With the usual ten first, each line can go back out as it came in.
        self._is_usual = tuple(self._names[: len(USUAL)]) == USUAL
        self._kept = [n for n in others if self._is_usual or n not in self._meanings]
        for column in (n for n in others if n not in self._meanings):
            remarks.add(
                f"columns such as {names[column]} are kept, but not read as labels", file.name
            )

    def comment(self, given: str) -> str:
        """The declaration of the columns as `usual_cells` gives them."""
        names = [*USUAL, *(self._names[column] for column in self._kept)]
        return given if self._is_usual else f"# {DECLARATION} = {' '.join(names)}"

    def usual_cells(self, cells: Sequence[str], number: int, place: str) -> list[str]:
        """The cells of a sentence's line of this number: the usual ten, and then the others."""
        if self._is_usual and len(cells) >= len(self._names):
            return list(cells)
        if len(cells) < len(self._names) or any(map(str.strip, cells[len(self._names) :])):
            cause = f"the line has {len(cells)} columns, but the file declares {len(self._names)}."
            raise UserError(
                cause, "Put a tab between each two, and _ for an empty one.", place=place
            )
        by_name = {"ID": str(number)} | dict(zip(self._names, cells, strict=False))
        return [*(by_name.get(name, "_") for name in USUAL), *(cells[n] for n in self._kept)]

    def with_spans(self, sentence: Sentence, words: Sequence[Sequence[str]]) -> Sentence:
        """The sentence with the spans of each entity column. `words` are the lines as given."""
        layers = [
            with_tags(sentence, [tags[cells[column].strip()] for cells in words])
            for column, tags in self._meanings.items()
        ]
        if not (layers := [layer for layer in layers if layer.spans is not None]):
            return sentence
        spans = dict.fromkeys(chain.from_iterable(layer.spans or () for layer in layers))
        return replace(layers[0], spans=in_text_order(spans))


def _entity_tags(values: Iterable[str]) -> dict[str, Tag]:
    """The meaning of a column's values, if they are entity tags. With no O, an empty cell is O."""
    tags = {value: parse_tag("_" if value in _EMPTY else value) for value in values}
    labels = {tag.label for tag in tags.values() if tag and tag.label}
    if None in tags.values() or not labels or are_chunks(labels):
        return {}
    has_outside = OUTSIDE in tags.values()
    return {v: tag if tag and (tag.label or has_outside) else OUTSIDE for v, tag in tags.items()}
