"""What the release with entities alone has stored must still mean the same."""

from dataclasses import replace

from ls_partial_al._cli.simulate import PAPER_STRATEGIES
from ls_partial_al._config.campaign_file import read_settings, write_settings
from ls_partial_al._config.settings import LinkRule, Schema, preset_settings
from ls_partial_al._data.request import Question
from ls_partial_al._ledger.bodies import load_request
from ls_partial_al._research.simulation.plan import Corpus, Variant


def test_fingerprints_hold_so_models_stay_fresh_and_simulations_resume():
    schema = Schema("ner", ("PER", "ORG"))
    linked = Schema("relations", ("PER",), link_labels=("knows",))
    for own, stored in (
        (schema, ["b1deb514a5ee1397", "89ca3918178f0234", "b7f272040172d39f"]),
        (linked, ["bff5ec5dfefe7a5d", "f7a763d8263e478b", "1e13fa228c0931ce"]),
    ):
        presets = (preset_settings(own, name) for name in ("cpu", "gpu", "paper"))
        variants = (
            Variant("", replace(each, rounds=replace(each.rounds, **PAPER_STRATEGIES)))
            for each in presets
        )
        assert [variant.by_word().identity(Corpus([], [], [])) for variant in variants] == stored
    assert "shared_layers=3" in repr(preset_settings(schema, "cpu", shared_layers=3))


def test_a_rule_for_links_shows_in_fingerprints_as_it_did_until_it_is_unique():
    stored = "LinkRule(label='Agent', sources=('Hire',), targets=(), symmetric=False)"
    assert repr(LinkRule("Agent", ("Hire",))) == stored
    assert "unique=True" in repr(LinkRule("Agent", ("Hire",), unique=True))


def test_a_stored_request_opens():
    request = load_request(
        '{"sentence": {"text": "Ada left", "tokens": [[0, 3], [4, 8]]}, "purpose": "selected",'
        ' "labels": ["PER"], "questions": [{"stage": "spans", "extents": [[0, 3]],'
        ' "spot_check": false}]}'
    )
    assert (request.questions, request.page) == ((Question("spans", ((0, 3),)),), (1, 1))


def test_settings_that_name_a_retired_one_open_with_a_warning(tmp_path, caplog):
    settings = preset_settings(Schema("ner", ("PER",)), "cpu")
    write_settings(settings, path := tmp_path / "campaign.toml")
    path.write_text(path.read_text() + "diverse_seed = true\n")
    assert read_settings(path) == settings
    assert "diverse_seed no longer has any effect" in caplog.text
