"""Finds the files that the user named, and hands each to the reader of its format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ls_partial_al._data.document import DOCUMENT_KEY, place_of
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import ace, brat, fields, spacy, workbooks
from ls_partial_al._formats.detection import detect, warn_if_hardly_prose
from ls_partial_al._formats.documents import far_links, split_document
from ls_partial_al._formats.io.files import TextFile, read_file
from ls_partial_al._formats.io.limits import check_sentence
from ls_partial_al._formats.io.sources import files_in, is_folder, unpacked_name
from ls_partial_al._formats.label_studio.storage import is_named_like_stored, read_storage
from ls_partial_al._formats.reading import Reading
from ls_partial_al._formats.registry import BY_SUFFIX, REGISTRY
from ls_partial_al._formats.tag_names import NAME_FILES

_CORPUS_SUFFIXES = {*BY_SUFFIX, ".train", ".dev", ".test", ""}

_ABOUT_A_CORPUS = {"readme", "license", "licence"}


def without_partners(paths: Iterable[Path]) -> list[Path]:
    """The paths, with only the first that is named of a brat document's two files."""
    kept: list[Path] = []
    partners: set[Path | None] = set()
    for path in paths:
        if path not in partners:
            kept.append(path)
            partners.add(brat.partner_of(path))
    return kept


def files_read(path: Path, format: str | None) -> list[Path]:
    """Every file of the corpus at the path, with the other half of each brat or ACE document."""
    if is_folder(path):
        return [
            file
            for file in files_in(path)
            if _is_wanted(file, format)
            or ace.is_named_like_a_document(file)
            or file.name == "annotation.conf"
        ]
    if ace.is_named_like_a_document(path) and path.is_file():
        return [file for pair in ace.documents_at(path) for file in (pair.text, pair.annotation)]
    return [path, *filter(None, [brat.partner_of(path)])]


def format_of(path: Path, reading: Reading) -> str:
    """The format of a file, or of a folder's first file."""
    parts, reading = _parts(path, reading)
    return _opened(parts[0], reading)[0]


def sentences_at(path: Path, reading: Reading) -> Iterator[Sentence]:
    """The sentences of a file, or of all the files in a folder."""
    parts, reading = _parts(path, reading)
    if stored := _storage_files(parts, reading):
        taken = {file.path for file in stored}
        parts = [part for part in parts if part not in taken]
        yield from _within_limits(read_storage(stored, path, reading), "label-studio", reading)
    for part in parts:
        yield from _sentences_of_file(part, reading)


def _storage_files(parts: Iterable[Path], reading: Reading) -> list[TextFile]:
    """A folder's files that Label Studio has stored one by one. The first of them tells."""
    named = list(filter(is_named_like_stored, parts)) if reading.folder else []
    if not named or _opened(named[0], reading)[0] != "label-studio":
        return []
    files = (read_file(path, reading.encoding, may_be_blank=True) for path in named)
    return [file for file in files if not file.is_blank]


def _parts(path: Path, reading: Reading) -> tuple[list[Path], Reading]:
    """The paths that are each read on their own, and how. A folder of ACE documents is one."""
    if not is_folder(path):
        return [path], reading
    files = files_in(path)
    has_ace = any(map(ace.is_named_like_a_document, files))
    if reading.format == "ace" or (reading.format is None and has_ace):
        return [path], replace(reading, format="ace")
    if reading.split:
        cause = "only a folder of ACE documents can be split into train, dev and test."
        raise UserError(cause, "Name each part's own file or folder.", place=str(path))
    return _corpus_files(path, files, reading), replace(reading, folder=path)


def _corpus_files(folder: Path, files: Iterable[Path], reading: Reading) -> list[Path]:
    kept = []
    for file in files:
        if unpacked_name(file).suffix.lower() == ".conf":
            continue
        if _is_wanted(file, reading.format):
            kept.append(file)
        else:
            reading.remarks.leave_out("files of other kinds", str(file))
    if not kept:
        cause = "this is a folder, and it holds no file of a known kind."
        remedy = "Name a file inside it, or give their format with --from FORMAT."
        raise UserError(cause, remedy, place=str(folder))
    return without_partners(kept) if reading.format in (None, "brat") else kept


def _is_wanted(file: Path, format: str | None) -> bool:
    name = Path(unpacked_name(file).name.lower())
    is_of_a_format = name.suffix in _CORPUS_SUFFIXES or format not in (None, "brat")
    # Excel keeps a ~$ file beside a workbook that is open.
    is_about_it = (
        name.stem in _ABOUT_A_CORPUS or name.name in NAME_FILES or name.name.startswith("~$")
    )
    return is_of_a_format and not is_about_it and file.is_file()


def _opened(path: Path, reading: Reading) -> tuple[str, TextFile | None]:
    """The format, and the file if it is for one of the text readers."""
    if reading.format and REGISTRY[reading.format].opens_files:
        return reading.format, None
    if reading.format is None and spacy.is_docbin(path):
        return "spacy", None
    if reading.format in (None, "csv") and workbooks.is_workbook(path):
        return "xlsx", None
    is_brat = reading.format in (None, "brat") and brat.partner_of(path) is not None
    file = read_file(path, reading.encoding, may_be_blank=is_brat or reading.folder is not None)
    if is_brat or file.is_blank:
        return "brat" if is_brat else "text", file
    return reading.format or detect(file, reading.text_field), file


def _sentences_of_file(path: Path, reading: Reading) -> Iterator[Sentence]:
    format, file = _opened(path, reading)
    if REGISTRY[format].opens_files or file is None:
        yield from _within_limits(REGISTRY[format].read(path, reading), format, reading)
        return
    if file.is_blank and format != "brat":
        reading.remarks.leave_out("empty files", file.name)
        return
    if file.is_guessed:
        remark = "files that are not UTF-8, read as Windows-1252 (--encoding names another)"
        reading.remarks.add(remark, file.name)
    if format == "text" and reading.format is None:
        warn_if_hardly_prose(file)
    sentences = REGISTRY[format].read(file, reading)
    if REGISTRY[format].splitting == "after" and reading.documents:
        sentences = _split(sentences, reading.document_name(path), reading.language)
    for sentence in _within_limits(sentences, format, reading):
        for _ in far_links(sentence):
            remark = "links across sentences, which are not learnt but go back into their document"
            reading.remarks.add(remark, sentence.place or file.name)
        yield sentence


def _within_limits(
    sentences: Iterable[Sentence], format: str, reading: Reading
) -> Iterator[Sentence]:
    can_split = not reading.documents and REGISTRY[format].splitting != "never"
    for sentence in sentences:
        check_sentence(sentence, can_split)
        yield sentence


def _split(documents: Iterable[Sentence], file_name: str, language: str) -> Iterator[Sentence]:
    for number, document in enumerate(documents, 1):
        if place_of(document) or not document.tokens:
            yield document
            continue
        given = document.extra.get(DOCUMENT_KEY) if document.id is None else document.id
        name = given if isinstance(given, str | int) else f"{file_name}-{number}"
        extra = document.extra if document.id is None else fields.set_apart(document.extra)
        yield from split_document(replace(document, id=name, extra=extra), language=language)
