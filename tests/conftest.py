import gc
import os
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._cli.main import main
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._errors import log
from tests.support import SCHEMA

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def pytest_xdist_auto_num_workers(config):
    """Two processes for the suite without Label Studio. With it, each would start its own."""
    if config.option.markexpr != "not studio" or config.option.file_or_dir:
        return 0
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    return 2


@pytest.fixture(scope="session")
def gold():
    return sample_sentences()


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, gold):
    """A BERT with random weights that can learn the sample's words by heart in a second."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = Counter(word for sentence in gold for word in sentence.words)
    letters = sorted(set("".join(words)))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters]
    pieces = list(dict.fromkeys(pieces + [f"##{letter}" for letter in letters]))
    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = {piece: n for n, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    # As in our own processes: each new model collects garbage, and would walk the libraries again.
    gc.freeze()
    return str(folder)


@pytest.fixture(scope="session")
def settings(tiny_encoder):
    made = preset_settings(
        SCHEMA,
        "cpu",
        encoder=tiny_encoder,
        steps=25,
        step_words=150,
        learning_rate=5e-3,
        freeze_embeddings=False,
        device="cpu",
    )
    rounds = replace(
        made.rounds, seed_tokens=200, batch_tokens=150, dev_tokens_per_round=100, queue_floor=4
    )
    return replace(made, rounds=rounds)


@pytest.fixture
def new_campaign(tmp_path, settings, gold):
    """Makes a campaign whose pool is the sample, with some round settings changed."""
    opened = []

    def make(pool=gold, name="campaign", **rounds):
        own = replace(settings, rounds=replace(settings.rounds, **rounds))
        with Campaign.creating(tmp_path / name, own) as campaign:
            import_sentences(campaign, pool, "pool")
        opened.append(Campaign(tmp_path / name))
        return opened[-1]

    yield make
    for campaign in opened:
        campaign.ledger.close()


@pytest.fixture
def stand_in(monkeypatch):
    """A stand-in for Label Studio, on loopback."""
    from tests.labelstudio.stand_in import StandIn, on_loopback

    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "the-users-key")
    studio = StandIn()
    with on_loopback(studio.app) as studio.url:
        yield studio


@pytest.fixture
def cli(capsys):
    def run(*arguments, expect=0):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        finally:
            log.handlers, log.propagate = [], True
        out, err = capsys.readouterr()
        assert status == expect, err
        return SimpleNamespace(out=out, err=err)

    return run
