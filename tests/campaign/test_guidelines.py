import pytest

from ls_partial_al._campaign.guidelines import Guidelines
from ls_partial_al._config.settings import Schema

EVENTS = Schema("events", ("PER", "ORG", "LOC"), ("Hire",), ("Agent",))
TEXT = """# Our guidelines

Mark <b>names</b>, never <script>alert(1)</script> or ![this](http://localhost/x.png).

## `PER`
A person's *name*,
without a title.

A second paragraph.

- Zoë Holt
- Berg

### ORG: a firm or a club

**Hire** (someone gets a job)
---
* took on

## Agent
Who hires.

## LOCATION and PER
Not a label's section.
"""


def test_a_labels_section_gives_its_description_and_examples():
    assert Guidelines(TEXT).descriptions(EVENTS) == {
        "PER": "A person's name, without a title. “Zoë Holt” · “Berg”",
        "ORG": "a firm or a club",
        "trigger:Hire": "someone gets a job “took on”",
        "link:Agent": "Who hires.",
    }


def test_html_and_images_come_out_as_text():
    html = Guidelines(TEXT).html()
    assert "&lt;b&gt;names&lt;/b&gt;" in html and "<em>name</em>" in html
    assert "<script" not in html and "<img" not in html


@pytest.fixture
def init(cli, tmp_path, tiny_encoder):
    def run(path, expect=0):
        options = "--task=ner", "--labels=PER,LOC", "--encoder", tiny_encoder, "--guidelines", path
        return cli("init", tmp_path / "c", *options, expect=expect)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_init_keeps_a_copy_however_the_file_was_saved(cli, init, tmp_path, encoding):
    (path := tmp_path / "rules.md").write_text(TEXT, encoding, newline="\r\n")
    assert "no section on LOC." in init(path).err
    cli("backup", tmp_path / "c", tmp_path / "copy")
    assert Guidelines.of(tmp_path / "copy") == Guidelines(TEXT.strip())


@pytest.mark.parametrize(("content", "cause"), [(b"\n", "empty"), (b"PK\x03\x04", "zip archive")])
def test_a_file_without_guidelines_makes_no_campaign(init, tmp_path, content, cause):
    (path := tmp_path / "rules.docx").write_bytes(content)
    assert cause in init(path, expect=2).err
    assert not (tmp_path / "c").exists()


def test_guidelines_that_lie_in_the_folder_are_taken_or_spared(init, tmp_path):
    (tmp_path / "c").mkdir()
    (own := tmp_path / "c/guidelines.md").write_text("Mine")
    (other := tmp_path / "rules.md").write_text(TEXT)
    assert "would overwrite" in init(other, expect=2).err
    init(own)
    assert own.read_text() == "Mine"
