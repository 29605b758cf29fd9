"""Random edits and undos: what is stored is what the picture shows, and it reopens as it was."""

import json
import os
import random
import subprocess
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from ls_partial_al._config.settings import LinkRule
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._editor.drawings import Drawing
from ls_partial_al._editor.sheets import request_json, schema_json
from ls_partial_al._editor.translation import drawing_of, edits_of
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._tasks import TASKS, make_task
from tests.editor.pictures import MODES, node, request_in, said_by, shown_by
from tests.nesting import nested_sample

SENTENCES = int(os.environ.get("SENTENCES", "60"))


def on_the_page(jobs):
    script = Path(__file__).with_name("random_edits.mjs")
    done = subprocess.run([node(), script], input=json.dumps(jobs), capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout)


def schema_for(name):
    if name.startswith("nested "):
        return replace(sample_schema(name.removeprefix("nested ")), nested=True)
    if name != "free relations":
        return sample_schema(name)
    # Any two mentions can be linked, which makes many more links.
    schema = sample_schema("relations")
    first, second, *_ = schema.link_labels
    return replace(
        schema, link_rules=(LinkRule(first, symmetric=True), LinkRule(second, unique=True))
    )


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        *product([*TASKS, "free relations"], MODES),
        *product(["nested ner", "nested events"], ["questions", "correct"]),
    ],
)
def test_what_is_stored_is_what_was_drawn_and_reopens_so(name, mode):
    schema, rng = schema_for(name), random.Random(int(os.environ.get("SEED", "0")))
    task, screen = make_task(schema), make_screen(schema)
    guesses = rng.choices(
        (nested_sample if schema.nested else sample_sentences)(schema.task), k=SENTENCES
    )
    requests = [request_in(mode, task, guess, rng) for guess in guesses]
    jobs = [
        {"schema": schema_json(schema), "item": request_json(schema, request)}
        | {"seed": rng.randrange(10**5), "steps": rng.choice([3, 15, 60, 150])}
        for request in requests
    ]

    def stored(request, drawn):
        edits = edits_of(schema, request, Drawing.from_json(drawn["drawing"], schema, request))
        result = json.loads(json.dumps(screen.written(edits, request)))
        reading = screen.reading(result, request, False)
        assert reading.again is None, (reading.again.reason, drawn["drawing"])
        assert not task.dispute(reading.answer)
        said = said_by(schema, reading.answer)
        assert said == shown_by(schema, request.sentence, drawn["picture"]), drawn["drawing"]
        return said, drawing_of(schema, request, screen.edits(result, request, False))

    first = [stored(*each) for each in zip(requests, on_the_page(jobs), strict=True)]
    assert (
        sum(any(said.get(key) for key in ("arcs", "mentions")) for said, _ in first) > SENTENCES / 3
    )
    for job, (_, drawing) in zip(jobs, first, strict=True):
        job["item"]["drawing"] = drawing.to_json()
    again = [stored(*each)[0] for each in zip(requests, on_the_page(jobs), strict=True)]
    assert again == [said for said, _ in first]
