"""Names the binary formats that cannot be read, each with its way to one that can."""

import re

from ls_partial_al._errors import UserError

_AS_TEXT = "Save it as plain text."
_AS_TABLE = "Save it as .xlsx or as CSV."
_UNPACK = "Unpack it, and name what comes out. Only gzip is read as it is."
# A zip archive names each member before its content, and these come early.
_ZIP = rb"PK\x03\x04.*"
_KINDS = (
    (_ZIP + rb"opendocument\.spreadsheet", "an OpenDocument spreadsheet", _AS_TABLE),
    (_ZIP + rb"opendocument\.text", "an OpenDocument text", _AS_TEXT),
    (_ZIP + rb"word/(?:document|_rels)", "a Word document", _AS_TEXT),
    (_ZIP + rb"ppt/(?:presentation|slides|_rels)", "a PowerPoint presentation", _AS_TEXT),
    (
        _ZIP + rb"xl/(?:workbook|worksheets|_rels)",
        "an Excel workbook",
        "Leave out --from, or save it as CSV.",
    ),
    (rb"PK\x03\x04", "a zip archive", _UNPACK),
    (
        rb"\xd0\xcf\x11\xe0",
        "an old or password-protected Office file (.xls or .doc)",
        "Save it with no password, as .xlsx, CSV or plain text.",
    ),
    (rb"%PDF-", "a PDF document", "Take its text out, as with pdftotext, and add --documents."),
    (rb"\{\\rtf", "an RTF document", _AS_TEXT),
    (
        rb"PAR1[\x00-\x1f]",
        "a Parquet file",
        "Save it as JSON lines: datasets.Dataset.from_parquet(FILE).to_json('data.jsonl').",
    ),
    (
        rb"ARROW1\0|\xff\xff\xff\xff..\0\0",
        "an Arrow file",
        "Save it as JSON lines: datasets.load_from_disk(FOLDER).to_json('data.jsonl').",
    ),
    (rb"SQLite format 3\0", "an SQLite database", "Export from the program that made it."),
    (rb"\x80[\x02-\x05]", "a Python pickle", "Load it in Python, and save it as JSON lines."),
    (rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*", "an image", "Take its text out with an OCR program."),
    (rb"\xfd7zXZ", "an xz archive", _UNPACK),
    (rb"BZh\d1AY&SY", "a bzip2 archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard archive", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", _UNPACK),
    (rb".{257}ustar(?:\0|  \0)", "a tar archive", _UNPACK),
)


def check_is_not_binary(start: bytes, place: str) -> None:
    """Refuses a file by its first bytes."""
    for signature, name, remedy in _KINDS:
        if re.match(signature, start, re.DOTALL):
            raise UserError(f"this is {name}, and not a text file.", remedy, place=place)
