import bz2
import gzip
import io
import sys

import pytest

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import read_sentences, write_sentences

SAMPLES = [
    "Zoë left\nGo\n",
    "Zoë B-PER\nleft O\n\nGo O\n",
    '{"text": "Zoë left"}\n{"text": "Go"}\n',
]
WAYS_TO_SAVE = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "blank lines": lambda text: f"\n \n{text}\n\n",
    "gzip": lambda text: gzip.compress(text.encode()),
    "joined with marks": lambda text: text.replace("\n", "\n\ufeff"),
} | {
    encoding: lambda text, encoding=encoding: f"\ufeff{text}".encode(encoding)
    for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
}
SENTENCES = [Sentence("李", ((0, 1),))]


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_way_of_saving_does_not_change_the_sentences(saved, sample, way):
    sentences = read_sentences(saved(WAYS_TO_SAVE[way](sample)))
    assert [sentence.text for sentence in sentences] == ["Zoë left", "Go"]


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1"])
def test_western_encoding_is_read_with_a_warning(saved, caplog, encoding):
    text = "Zoë paid £5 à São João, « déjà » créé"
    assert read_sentences(saved(f"Go on\r\n{text}".encode(encoding)))[1].text == text
    assert "Windows-1252" in caplog.text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Мира уехала", "cp1251"),
        ("李明在北京", "gb18030"),
        ("東京に行く", "cp932"),
        ("Małgorzata była w Łodzi i mówiła, że się śpieszy, bo pociąg odjeżdża o piątej", "cp1250"),
    ],
)
def test_other_encoding_is_read_only_when_named(saved, refusal, text, encoding):
    path = saved(f"Go on\r\n{text}".encode(encoding))
    assert "line 2: the byte 0x" in refusal(path)
    assert "--encoding" in refusal(path) and encoding in refusal(path)
    assert read_sentences(path, encoding=encoding)[1].text == text


def test_utf8_with_one_stray_byte_is_not_read_as_windows_1252(saved, refusal):
    assert "line 2: the byte 0xeb" in refusal(saved("Zoë\n".encode() + "Zoë".encode("cp1252")))


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_unknown_encoding_is_refused(saved, refusal, encoding):
    assert "not a known text encoding" in refusal(saved("a"), encoding=encoding)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"PK\x03\x04abc", "a zip archive"),
        (b"PK\x03\x04...word/document.xml", "a Word document"),
        (b"PAR1\x15\x04", "a Parquet file"),
        (b"%PDF-1.7", "a PDF"),
        (b"\xd0\xcf\x11\xe0", ".xls"),
        (b"{\\rtf1 Go on}", "RTF"),
        (bz2.compress(b"Go on"), "bzip2"),
        ("Go on".encode("utf-16-le"), "--encoding utf-16-le"),
        (gzip.compress(b"Go on", mtime=0)[:-5], "damaged"),
    ],
)
def test_file_without_text_is_refused(saved, refusal, content, cause):
    assert cause in refusal(saved(content)).split(": ", 1)[1]


def test_missing_file_and_folder_are_refused(tmp_path, refusal):
    assert "no such file" in refusal(tmp_path / "gone")
    assert "is a folder" in refusal(tmp_path)


def test_gz_output_is_compressed(tmp_path):
    write_sentences(SENTENCES, "text", tmp_path / "a.gz")
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()).decode() == "李\n"


def test_standard_output_is_utf8_on_any_console(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr(sys, "stdout", console)
    write_sentences(SENTENCES, "text", None)
    assert console.buffer.getvalue().decode() == "李\n"


@pytest.mark.parametrize("name", ["gone/a.txt", "."])
def test_unwritable_output_is_refused(tmp_path, name):
    with pytest.raises(UserError, match="cannot be written"):
        write_sentences(SENTENCES, "text", tmp_path / name)


def test_failed_write_leaves_the_old_file_and_nothing_else(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = saved("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(UserError, match="No space left"):
        write_sentences(SENTENCES, "text", path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
