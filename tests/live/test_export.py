import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._formats import read_sentences, write_sentences
from ls_partial_al._formats.documents import join_document, split_document
from tests.support import links, markup

pytestmark = pytest.mark.studio

CONFIG = """<View>
<Relations><Relation value="met"/></Relations>
<Labels name="label" toName="text"><Label value="PER"/></Labels>
<Text name="text" value="$text"/>
</View>"""
DOCUMENT = sentence_from_json(
    {
        "id": "d",
        "text": '👩‍🔬 Zoe\u0308 met שרה.\r\n=1+1 <b> $text "Bo" left.',
        "spans": [
            {"id": "a", "start": 4, "end": 8, "label": "PER"},
            {"id": "b", "start": 13, "end": 16, "label": "PER"},
            {"id": "c", "start": 35, "end": 37, "label": "PER"},
        ],
        "links": [{"from": "a", "to": end, "label": "met"} for end in "bc"],
        "unknown_tokens": [0],
    }
)


def test_label_studio_imports_our_export_and_gives_the_same_spans_back(api, tmp_path):
    path = tmp_path / "tasks.json"
    write_sentences(split_document(DOCUMENT), "label-studio", path)
    made = api.post("projects/", json={"title": "Export", "label_config": CONFIG})
    project = f"projects/{made.raise_for_status().json()['id']}"
    api.post(f"{project}/import", files={"file": (path.name, path.read_bytes())}).raise_for_status()
    for kind, expected_links in (("JSON", links(DOCUMENT)), ("JSON_MIN", []), ("CSV", [])):
        exported = api.get(f"{project}/export", params={"exportType": kind}).raise_for_status()
        path.write_bytes(exported.content)
        back = join_document(read_sentences(path))
        assert (back.text, markup(back)) == (DOCUMENT.text, markup(DOCUMENT))
        assert links(back) == expected_links
