import datetime
import io
import zipfile

import openpyxl
import pytest

from ls_partial_al._formats.terms import read_terms
from tests.support import markup


def workbook(*sheets):
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def parts(rows):
    """The XML files of a workbook, without those that only style or date it."""
    archive = zipfile.ZipFile(io.BytesIO(workbook(rows)))
    names = [n for n in archive.namelist() if not n.startswith(("docProps", "xl/theme"))]
    return {name: archive.read(name).decode() for name in names}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in files.items():
            archive.writestr(name, part)
    return content.getvalue()


def test_each_sheet_with_texts_is_read_with_its_cells_as_they_were_typed(read, caplog):
    day = datetime.datetime(2026, 3, 1)
    first = [["Notes; text; more"], [], ["ID", "Text", "day"], [7.0, 'Ida won.\nSo, "go".', day]]
    content = workbook(first, [["total", 3]], [], [["text"], ["Go, now"], [2026]])
    sentences = read(content, "book.xlsx")
    assert [(s.id, s.text, s.extra.get("day")) for s in sentences] == [
        ("7-0", "Ida won.", "2026-03-01"),
        ("7-1", 'So, "go".', "2026-03-01"),
        ("book-sheet4-1", "Go, now", None),
        ("book-sheet4-2", "2026", None),
    ]
    assert "sheets with no clear text column left out: 1" in caplog.text


def test_sheet_may_have_a_token_a_row(read):
    rows = [["word", "tag"], ["Ida", "B-PER"], [3, "O"], [], ["Go", "O"]]
    assert list(map(markup, read(workbook(rows), "book"))) == ["[Ida|PER] 3", "Go"]


def test_fault_is_named_by_sheet_and_row(saved, refusal):
    rows = [["text", "spans"], ["a\nb\nc", "[]"], ["Go", "["]]
    assert "sheet 'Sheet', row 3: " in refusal(saved(workbook(rows), "book.xlsx"))
    assert "--text-field" in refusal(saved(workbook([["a", "b"], [1, 2]])))
    assert "Save it again" in refusal(saved(workbook(rows)[:-30], "book.xlsx"))


@pytest.mark.parametrize(
    "content",
    [
        "Our names,\n,\nterm,label\nNorr Labs,ORG\n",
        "Names, as of May\nType;Name;note\nORG;Norr Labs;x\nType;Name;note\n",
        "Our names\n\nNorr Labs\tORG\n",
        "label|term\nORG|Norr Labs\n",
        workbook([["Our names"], [], ["Term", "Label", "note"], ["Norr Labs", "ORG"]]),
        workbook([["Norr Labs", "ORG"]]),
    ],
    ids=range(6),
)
def test_term_list_is_read_as_other_tables_are(saved, content):
    assert read_terms(saved(content), ["PER", "ORG"], None) == {"Norr Labs": "ORG"}
