"""Nothing that a file gives as a model's becomes a person's."""

import csv
import json
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.codec import sentence_to_json
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._formats import read_sentences, write_sentences
from tests.support import guessed, links, markup, sentence, written


@pytest.fixture
def imported(tmp_path, settings, cli):
    """Imports records into a new campaign, and gives its answers."""

    def run(task, records, use="answers", name="in.jsonl", expect=0):
        with Campaign.creating(tmp_path / "c", replace(settings, schema=sample_schema(task))):
            pass
        with (tmp_path / name).open("w", newline="") as file:
            if name.endswith(".csv"):
                keys = list(dict.fromkeys(key for record in records for key in record))
                table = csv.DictWriter(file, keys)
                table.writeheader()
                for record in records:
                    table.writerow(
                        {k: v if k == "text" else json.dumps(v) for k, v in record.items()}
                    )
            else:
                file.writelines(json.dumps(record) + "\n" for record in records)
        cli("import", tmp_path / "c", tmp_path / name, "--as", use, expect=expect)
        with Campaign(tmp_path / "c") as campaign:
            return list(campaign.merger.answers().by_text().values())

    return run


@pytest.mark.parametrize("use", ["answers", "dev"])
@pytest.mark.parametrize("task", ["ner", "parse", "relations", "events"])
def test_a_models_file_gives_no_answer_even_where_it_found_nothing(imported, task, use):
    records = [sentence_to_json(guessed(s)) for s in sample_sentences(task)[:10]]
    if task != "parse":
        records.append({"text": "It rained.", "spans": [], "links": []})
    assert imported(task, records, use, expect=2) == []


@pytest.mark.parametrize("name", ["in.jsonl", "in.csv"])
def test_beside_a_models_span_the_other_words_are_unknown_unless_the_record_says(imported, name):
    def half_guessed(text, **marks):
        record = sentence_to_json(sentence(text))
        record["spans"][1]["source"] = "model"
        return record | marks

    records = [
        half_guessed("[Ada|PER] met [Bo|PER]"),
        half_guessed("[Cy|PER] met [Di|PER]", model_tokens=[]),
        {"text": "It rained", "spans": []},
    ]
    assert [markup(s) for s in imported("ner", records, name=name)] == [
        "[Ada|PER] _met _Bo",
        "[Cy|PER] met _Di",
        "It rained",
    ]


def test_where_only_a_model_has_linked_no_pair_is_a_persons_no_link(imported):
    linked = written("relations", "[Ada|PER] joined [Acme|ORG] in [Rome|LOC]\t1 works_for 2")
    unlinked = written("relations", "[Bo|PER] saw [Rome|LOC]")
    given = [replace(linked, links=guessed(linked).links), unlinked]
    answers = imported("relations", list(map(sentence_to_json, given)))
    assert [markup(s) for s in answers] == [markup(s) for s in given]
    assert [s.links for s in answers] == [None, None] and not links(answers[0])


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_persons_o_beside_a_models_span_survives_our_own_files(tmp_path, format):
    given = guessed(written("relations", "[Ada|PER] joined [Acme|ORG]\t1 works_for 2"))
    write_sentences([given], format, tmp_path / "out")
    assert read_sentences(tmp_path / "out") == [given]


def test_a_persons_o_survives_an_export_of_the_first_release(imported):
    records = [sentence_to_json(guessed(sentence(f"[{name}|PER] left"))) for name in ("Ada", "Bo")]
    records[1]["model_tokens"] = [1]
    answers = imported("ner", [record | {"format_version": 1} for record in records])
    assert [markup(s) for s in answers] == ["_Ada left"]


def test_predictions_in_other_formats_give_no_answer(imported, tmp_path, cli):
    region = {"type": "labels", "value": {"start": 0, "end": 3, "labels": ["PER"]}}
    task = {"data": {"text": "Ada left"}, "predictions": [{"result": [region]}], "annotations": []}
    assert imported("ner", [task], expect=2) == []
    document = {
        "doc_key": "d",
        "sentences": [["Ada"], ["Go"]],
        "predicted_ner": [[[0, 0, "PER"]], []],
    }
    (tmp_path / "dygie.json").write_text(json.dumps(document))
    told = cli("import", tmp_path / "c", tmp_path / "dygie.json", "--as=answers", expect=2).err
    assert "a person's label" in told


@pytest.mark.parametrize("updated_by", [None, 1])
def test_a_prediction_that_became_an_annotation_unseen_is_no_persons(tmp_path, cli, updated_by):
    region = {"type": "labels", "value": {"start": 0, "end": 3, "labels": ["PER"]}}
    annotation = {"result": [region], "parent_prediction": 9, "updated_by": updated_by}
    task = {"data": {"text": "Ada left"}, "annotations": [annotation]}
    (tmp_path / "tasks.json").write_text(json.dumps([task]))
    out, err = vars(cli("convert", tmp_path / "tasks.json", "--to=jsonl")).values()
    assert ("turned into annotations in bulk" in err) == ("PER" not in out) == (updated_by is None)


def test_train_scores_against_no_models_labels(tmp_path, cli, gold, tiny_encoder):
    write_sentences(gold[:10], "jsonl", tmp_path / "train.jsonl")
    write_sentences(map(guessed, gold[10:20]), "jsonl", tmp_path / "dev.jsonl")
    files = "--train", tmp_path / "train.jsonl", "--dev", tmp_path / "dev.jsonl"
    options = "--encoder", tiny_encoder, "--steps=1", "--out", tmp_path / "model"
    assert "dev.jsonl" in cli("train", "--task=ner", *files, *options, expect=2).err


@pytest.mark.parametrize(("labelled", "warns"), [(0, True), (1, True), (2, False)])
def test_an_import_that_finds_almost_no_label_says_so(tmp_path, settings, cli, labelled, warns):
    with Campaign.creating(tmp_path / "c", settings):
        pass
    tags = ["B-PER"] * labelled + ["O"] * (20 - labelled)
    (tmp_path / "a.conll").write_text("".join(f"w{n} {tag}\n\n" for n, tag in enumerate(tags)))
    told = cli("import", tmp_path / "c", tmp_path / "a.conll", "--as=answers").err
    assert (f"only {labelled} of the 20 sentences" in told) == warns
