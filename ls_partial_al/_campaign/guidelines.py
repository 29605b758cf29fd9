"""The team's guidelines: `guidelines.md` in the campaign's folder, read anew at each use."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from ls_partial_al._config.settings import LINK, TRIGGER, Schema
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.io.files import read_file

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

GUIDELINES_FILE = "guidelines.md"
# The note with the instructions of the user's own project, which are HTML.
INHERITED = "source_instructions-1"
# What may follow a label in its heading, as in `PER: people` or `PER (people)`.
_GLOSS = r"(?:\s*[:(：（]\s*|\s+[-–—]\s+)(.*?)[)）]?"


@dataclass(frozen=True)
class Guidelines:
    """Markdown, in which a heading that names a label begins that label's section."""

    markdown: str = ""

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> "Guidelines":
        """The guidelines in a user's file."""
        return cls("\n".join(read_file(path, encoding, may_be_blank=True).lines()).strip())

    @classmethod
    def of(cls, folder: Path) -> "Guidelines":
        """A campaign's guidelines, which are empty if it has none."""
        path = folder / GUIDELINES_FILE
        return cls.read(path) if path.exists() else cls()

    def html(self) -> str:
        """The guidelines as HTML. Any HTML in them comes out as text."""
        return str(_parser().render(self.markdown)) if self.markdown else ""

    def descriptions(self, schema: Schema) -> dict[str, str]:
        """One line on each label that has a section: its first paragraph, and then its examples."""
        found: dict[str, str] = {}
        for heading, paragraphs, items in self._sections() if self.markdown else ():
            for label in schema.all_labels:
                bare = label.removeprefix(TRIGGER).removeprefix(LINK)
                names = f"(?:{re.escape(label)}|{re.escape(bare)})"
                if named := re.fullmatch(f"{names}(?:{_GLOSS})?", heading):
                    meaning = paragraphs[0] if paragraphs else named[1]
                    examples = " · ".join(f"“{item}”" for item in items)
                    if line := " ".join(filter(None, (meaning, examples))):
                        found.setdefault(label, line)
        return found

    def _sections(self) -> list[tuple[str, list[str], list[str]]]:
        """Each heading with its paragraphs and its list items, as plain text."""
        sections: list[tuple[str, list[str], list[str]]] = []
        for opening, token in pairwise(_parser().parse(self.markdown)):
            parts = (" " if c.type.endswith("break") else c.content for c in token.children or ())
            text = "".join(parts).strip()
            if opening.type == "heading_open":
                sections.append((text, [], []))
            elif opening.type == "paragraph_open" and sections:
                (sections[-1][2] if opening.level else sections[-1][1]).append(text)
        return sections


def guidelines_for(
    folder: Path, path: Path | None, schema: Schema, encoding: str | None = None
) -> Guidelines:
    """Reads and checks the file that a new campaign in `folder` is given, if any."""
    if path is None:
        return Guidelines()
    guidelines, own = Guidelines.read(path, encoding), folder / GUIDELINES_FILE
    if not guidelines.markdown:
        raise UserError("the file is empty.", "Write the guidelines in it.", place=str(path))
    if own.exists() and not own.samefile(path):
        cause = f"a campaign here would overwrite {GUIDELINES_FILE}."
        raise UserError(cause, "Move that away, or name another folder.", place=str(folder))
    described = guidelines.descriptions(schema)
    if lacking := [label for label in schema.all_labels if label not in described]:
        log.info(
            "The guidelines have no section on %s. A heading such as `## %s` begins one.",
            *(", ".join(lacking), lacking[0]),
        )
    return guidelines


def keep_guidelines(folder: Path, guidelines: Guidelines) -> None:
    """Gives a new campaign its copy, unless the file was there already."""
    if not guidelines.markdown:
        return
    if not (own := folder / GUIDELINES_FILE).exists():
        own.write_text(guidelines.markdown + "\n", encoding="utf-8")
    log.info("To change the guidelines, at any time, edit %s.", own)


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # This preset escapes HTML. An image would have annotators' browsers call another host.
    return MarkdownIt("js-default").disable("image")
