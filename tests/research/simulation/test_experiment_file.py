import pytest

from ls_partial_al._research.simulation.curves import Curve, Point
from ls_partial_al._research.simulation.experiment_file import read_experiment
from tests.research.simulation.conftest import rows_in
from tests.support import ROOT

FILE = """task = "ner"
train = "train"
dev = "dev"
test = "test"
strategies = ["pa"]
rounds = 9
steps = 5
seed_tokens = 100
batch_tokens = 100

[reduced]
rounds = 2
scored_rounds = [2]

[variants.few]
ratio = 0.1

[variants."all parts"]
ratio = 1
reduced.rounds = 1
"""


@pytest.fixture
def run(cli, tmp_path, splits, tiny_encoder, no_figures):
    def run(text, *options, expect=0):
        (path := tmp_path / "experiment.toml").write_text(text)
        out = tmp_path / "out"
        return cli(
            "simulate", path, "--out", out, "--encoder", tiny_encoder, *options, expect=expect
        )

    return run


def test_variants_run_apart_or_together_into_one_report(run, tmp_path):
    run(FILE, "--reduced", "--variant=all parts")
    assert "not run" in (tmp_path / "out" / "report.html").read_text()
    run(FILE, "--reduced")
    seen = [
        (row["variant"], row["round"], row["ratio"], row["test_score"] is not None)
        for row in rows_in(tmp_path / "out")
    ]
    assert seen == [
        *(("all parts", 0, None, False), ("all parts", 1, 1.0, True)),
        *(("few", 0, None, False), ("few", 1, 0.1, False), ("few", 2, 0.1, True)),
    ]
    run(FILE.replace("scored_rounds = [2]", ""), "--reduced", "--variant=few")
    few = [row for row in rows_in(tmp_path / "out") if row["variant"] == "few"]
    assert len(few) == 3 and all(row["test_score"] is not None for row in few)
    refusal = run(FILE.replace("0.1", "0.2"), "--reduced", expect=2)
    assert "the results of 'few' are of other data or settings" in refusal.err


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("ratio = 1\n", "ratio = 7\n", "line 19: ratio cannot be 7"),
        ("rounds = 2", "round = 2", "line 12: there is no setting 'round' here.\nDid you mean"),
        ('["pa"]', '"pa"', "line 5: strategies cannot be 'pa'.\nGive a list"),
        ('["pa"]', "[]", "line 5: strategies cannot be []"),
        ("[2]", "[-1]", "line 13: scored_rounds cannot be [-1]"),
        ("ratio = 0.1", 'train = "x"', "line 16: there is no setting 'train'"),
        ("ratio = 0.1", "transfer = true", "no corpus to transfer from"),
        ('test = "test"', 'test = "gone"', "gone: there is no such file.\nName the folder"),
        ("ratio = 0.1", 'ratio = "auto"', "from 0 to 1: 0 adapts it"),
        ('test = "test"', "", "required: --test"),
        ("steps = 5", "steps = ", "not valid TOML"),
        ("steps = 5", "format_version = 2", "line 7: the file has format 2"),
        ("[variants.few]", '[variants."<b>"]', "line 15: '<b>' cannot be a variant's name"),
    ],
)
def test_a_fault_is_named_with_its_line(run, old, new, told):
    assert told in run(FILE.replace(old, new), expect=2).err


def test_an_option_that_levels_the_variants_is_warned_of(run):
    told = run(FILE, "--reduced", "--variant=few", "--rounds=0", "--ratio=0.9").err
    assert told.count("variants differ") == 1 and "in ratio, but an option makes it 0.9" in told


def test_a_missing_encoder_folder_is_called_that(run):
    assert "no such folder" in run(FILE, "--encoder=./gone", expect=2).err


def test_an_unknown_variant_is_refused(run):
    assert "Use one of: few, all parts" in run(FILE, "--variant=many", expect=2).err


def test_a_retired_setting_that_is_off_is_passed_over_in_silence(tmp_path, caplog):
    (plain := tmp_path / "plain.toml").write_text(FILE)
    (stored := tmp_path / "stored.toml").write_text("distinct = false\nlength_prior = 0\n" + FILE)
    assert read_experiment(stored, None, False) == read_experiment(plain, None, False)
    assert not caplog.text


@pytest.mark.parametrize("path", sorted(ROOT.glob("experiments/*.toml")), ids=lambda p: p.stem)
def test_the_projects_experiments_are_valid_in_both_sizes(path):
    for reduced in {False, "[reduced]" in path.read_text()}:
        for values in read_experiment(path, None, reduced).values():
            assert values.keys() >= {"title", "task", "train", "dev", "test", "strategies"}


def test_a_target_is_reached_by_the_mean_over_the_seeds():
    scores = [(80, 96), (None, None), (89, 91), (95, 95)]
    points = [Point(n, [{"test_score": s} for s in seeds]) for n, seeds in enumerate(scores)]
    curve = Curve("", "pa", "PA", points)
    assert curve.first_to_reach(90).round == 2 and curve.first_to_reach(96) is None
    assert points[2].spread("test_score") == pytest.approx(2**0.5)
