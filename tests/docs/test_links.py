"""The links between the pages."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from headings: a repeated one gets -1, -2 and so on."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    names = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {*names, *(f"{name}-{n}" for name in names for n in range(1, names.count(name)))}


def relative_links(page):
    text = re.sub(r"`[^`]*`", "code", prose(page))
    return re.findall(r"\]\((?!https?://)([^)]+)\)", text)


def broken_links(page):
    for link in relative_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# `A` b\n[1](#a-b) [2](page.md#c) ![3](gone.png)\n```\n# c\n```\n")
    assert list(broken_links(page)) == ["page.md#c", "gone.png"]


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in relative_links(PAGES[0])}
    assert set(PAGES[1:]) <= linked
