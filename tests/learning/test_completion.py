import gc
import os
import signal
import socket
from functools import partial
from itertools import cycle, islice
from unittest.mock import Mock, patch

import pytest

from benchmarks.ray_cluster import two_workers
from ls_partial_al._formats import write_sentences
from ls_partial_al._learning import completion
from ls_partial_al._learning.completion import Completer, complete_shard
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.store import save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._progress import Progress
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import TASK


@pytest.fixture(scope="module")
def model(tmp_path_factory, settings, gold):
    folder = tmp_path_factory.mktemp("model")
    save_model(train_teacher(TASK, settings.training, gold[:40], Run()), folder)
    return folder


@pytest.fixture
def text(tmp_path, gold, monkeypatch):
    monkeypatch.setattr(completion, "_SHARD_WORDS", 300)
    write_sentences([*gold, *gold[:5]], "text", tmp_path / "text.txt")
    return tmp_path / "text.txt"


def test_an_endless_corpus_is_completed_as_it_comes(model, gold, text):
    endless = cycle([sentence.unlabelled() for sentence in gold[:7]])
    completed = list(islice(Completer(model, "cpu").complete(endless, 10**9, Progress()), 70))
    assert [s.text for s in completed] == [s.text for s in gold[:7]] * 10
    assert all(sentence.spans is not None for sentence in completed)


def test_two_ray_workers_write_what_one_process_does_even_if_one_is_killed(
    cli, model, text, gold, new_campaign, tmp_path, monkeypatch
):
    campaign = new_campaign()
    next_round(campaign)
    answer_from_gold(campaign, gold)
    next_round(campaign)
    annotate = partial(cli, "annotate", model, text, "--to=jsonl")
    export = partial(cli, "export", campaign.folder, "--fill=model", "--to=jsonl")
    shards = []

    def noting(model, shard, **options):
        shards.append(shard)
        return complete_shard(model, shard, **options)

    with patch.object(completion, "complete_shard", noting):
        annotated = annotate().out
    assert len(shards) > 6, "more than the driver has out at once"
    # Each new worker takes seconds to import torch. This late, the other worker takes the shard
    # over, and still the last shard overtakes it.
    killed, fatal = tmp_path / "killed", shards[-2]

    def dying_once(model, shard, **options):
        if shard == fatal and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return complete_shard(model, shard, **options)

    with two_workers() as address:
        with patch.object(completion, "complete_shard", dying_once):
            assert annotate("--ray", address).out == annotated
        assert killed.exists()
        # A command has its own workers, and one shard needs one only.
        monkeypatch.setattr(completion, "_SHARD_WORDS", 10**6)
        assert export("--ray", address).out == export().out
        assert "no device" in annotate("--ray", address, "--device=cuda:7", expect=2).err


def test_a_cluster_that_is_not_there_is_explained(cli, model, text):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{silent.getsockname()[1]}", "no port"):
            refusal = cli("annotate", model, text, "--ray", address, expect=2)
            assert "no Ray cluster" in refusal.err and not refusal.out


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_an_export_that_is_cut_short_says_so_and_leaves_the_old_file(
    cli, new_campaign, gold, text, monkeypatch
):
    campaign, before = new_campaign(), text.read_text()
    next_round(campaign)
    answer_from_gold(campaign, gold)
    next_round(campaign)
    monkeypatch.setattr(completion, "complete_shard", Mock(side_effect=KeyboardInterrupt))
    ended = cli("export", campaign.folder, "--fill=model", "--to=jsonl", "-o", text, expect=1)
    gc.collect()
    assert ended.err.endswith("interrupted.\n") and text.read_text() == before
