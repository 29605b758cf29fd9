"""Guesses in a simulation, and the tokenising of one that is resumed."""

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._formats import write_sentences


def test_good_guesses_make_the_seed_cheaper_and_join_no_pool(simulate, tmp_path, gold, no_figures):
    write_sentences(gold, "conll", guesses := tmp_path / "guesses.conll")
    options = "--strategy=live", "--rounds=0"
    [cold], [warm] = (
        simulate("cold", *options)[1],
        simulate("warm", *options, "--guesses", guesses)[1],
    )
    assert warm["tokens_read"] == cold["tokens_read"]
    assert warm["annotator_seconds"] < cold["annotator_seconds"] and warm["modes"]["correct"]
    with Campaign(next((tmp_path / "warm/runs").glob("live-*"))) as campaign:
        assert campaign.ledger.texts.sizes().texts == 180
    assert "other data" in simulate("cold", *options, "--guesses", guesses, expect=2)[0].err


def test_a_simulation_that_began_word_by_word_goes_on_so(simulate, tmp_path, no_figures):
    (older := tmp_path / "older.toml").write_text('sub_words = "by-word"')
    [first] = simulate("out", older, "--strategy=fa", "--rounds=0")[1]
    rows = simulate("out", "--strategy=fa", "--rounds=1")[1]
    assert [row["experiment"] for row in rows] == [first["experiment"]] * 2
    assert simulate("new", "--strategy=fa", "--rounds=0")[1][0]["experiment"] != first["experiment"]
