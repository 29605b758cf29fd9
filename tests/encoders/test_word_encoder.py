from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._encoders.devices import find_device
from ls_partial_al._encoders.dropout import dropout
from ls_partial_al._encoders.packing import lay_out
from ls_partial_al._encoders.pretrained import check_encoder
from ls_partial_al._encoders.private_layers import layers_of
from ls_partial_al._encoders.windows import cut_windows
from ls_partial_al._encoders.words import WordEncoder
from ls_partial_al._errors import UserError
from ls_partial_al._formats.words import joined
from tests.support import SMALL_ENCODER

TWO_LAYERS = TrainingSettings(layers=2, window=128, mixed_precision=False, sub_words="in-context")


def spaced(*sentences):
    return [Sentence(*joined(words)) for words in sentences]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.integers(1, 6), min_size=1, max_size=60), st.integers(6, 20))
def test_each_word_is_owned_by_one_window_that_reads_it(pieces, room):
    windows = cut_windows(pieces, room)
    assert [word for window in windows for word in window.owns] == list(range(len(pieces)))
    for window in windows:
        assert set(window.owns) <= set(window.reads)
        assert sum(pieces[word] for word in window.reads) <= room


def test_words_have_context_on_both_sides_of_a_cut():
    for window in cut_windows([1] * 100, 20)[1:-1]:
        assert window.owns.start - window.reads.start >= 5
        assert window.reads.stop - window.owns.stop >= 5


@pytest.mark.parametrize("sub_words", ["in-context", "by-word"])
@torch.no_grad()
def test_a_sentence_longer_than_the_window_loses_no_word(tiny_encoder, sub_words):
    encoder = WordEncoder(tiny_encoder, replace(TWO_LAYERS, sub_words=sub_words))
    words = ["the"] * 300
    plain = encoder(spaced(words))[0][0]
    assert len(plain) == 300
    for n in (0, 61, 62, 150, 299):
        changed = encoder(spaced([*words[:n], "and", *words[n + 1 :]]))[0][0]
        assert (changed - plain).norm(dim=1).argmax() == n


@pytest.mark.parametrize(
    ("name", "route"),
    [
        ("FacebookAI/roberta-base", "unpadded"),
        (SMALL_ENCODER, "unpadded"),
        ("distilbert/distilgpt2", "padded"),
        ("google-t5/t5-small", "packed"),
    ],
)
@torch.no_grad()
def test_real_encoders_give_each_word_its_first_sub_word(name, route):
    encoder = WordEncoder(name, TWO_LAYERS)
    sentences = [["Ada", "joined", "Halvorsen-Quist", "."], ["Zoë", "left"], ["a", "b", "c"] * 9]
    vectors, _ = encoder(spaced(*sentences))
    assert encoder.route.name == route
    for row, words in enumerate(sentences):
        encoded = encoder.tokenizer(words, is_split_into_words=True, return_tensors="pt")
        states = encoder.transformer(input_ids=encoded["input_ids"]).last_hidden_state[0]
        owners = zip(encoded.word_ids(), encoded.tokens(), strict=True)
        with_letters = [word if piece.strip("▁Ġ") else None for word, piece in owners]
        firsts = [with_letters.index(n) for n in range(len(words))]
        assert_close(vectors[row, : len(words)], states[firsts], atol=1e-3, rtol=1e-3)
    odd, _ = encoder(spaced(["\u200b", " ", "<s>", "[SEP]", "x" * 5000, "👩‍🔬"], ["\u200b"]))
    assert odd.shape[1] == 6 and odd.isfinite().all()


@pytest.mark.parametrize("name", [SMALL_ENCODER, "distilbert/distilgpt2", "google-t5/t5-small"])
def test_each_level_has_its_own_top_layers_over_shared_ones(name):
    encoder = WordEncoder(name, replace(TWO_LAYERS, layers=3, shared_layers=1), two_levels=True)
    shared, *top = layers_of(encoder.transformer)
    mentions, links = encoder(spaced(["Ada", "joined", "Acme"], ["Zoë", "left"]))
    assert_close(mentions, links, msg="both start from the pretrained weights")

    def is_trained_by(vectors, layer):
        weight = next(layer.parameters())
        return (
            torch.autograd.grad(vectors.sum(), weight, retain_graph=True, allow_unused=True)[0]
            is not None
        )

    for vectors, expected in ((mentions, [True, True, False]), (links, [True, False, True])):
        layers = shared, top[-1], encoder.private[-1]
        assert [is_trained_by(vectors, layer) for layer in layers] == expected


def test_bfloat16_gives_about_the_same_vectors_and_can_be_trained(monkeypatch):
    monkeypatch.setattr("ls_partial_al._encoders.words.has_fast_bfloat16", lambda _: True)
    sentences = spaced(["Ada", "joined", "Acme"], ["Zoë", "left"])
    exact, _ = WordEncoder(SMALL_ENCODER, TWO_LAYERS)(sentences)
    encoder = WordEncoder(SMALL_ENCODER, replace(TWO_LAYERS, mixed_precision=True))
    assert 0 < (encoder(sentences)[0] - exact).norm() / exact.norm() < 0.05
    encoder.train()(sentences)[0].square().sum().backward()
    gradients = [p.grad for p in encoder.parameters() if p.grad is not None]
    assert gradients and all(gradient.isfinite().all() for gradient in gradients)


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(UserError, match="cannot be loaded"):
        check_encoder(str(tmp_path))


def test_a_missing_device_is_explained():
    with pytest.raises(UserError, match="Use one of: auto, cpu"):
        find_device("cuda:99")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=12), min_size=1, max_size=20))
def test_packed_rows_hold_each_sequence_whole_and_are_half_full_at_least(sequences):
    layout = lay_out(sequences, True)
    rows = layout.in_rows(layout.ids, 0)
    for n, ids in enumerate(sequences):
        assert rows[layout.owners == n].tolist() == ids
        assert (layout.owners == n).any(1).sum() == 1
    assert ((rows > 0).sum(1) <= rows.shape[1] / 2).sum() <= 1


def test_dropout_drops_its_share_at_every_place_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(20_001, 8, dtype=torch.bfloat16), 0.1).float()
    assert_close((dropped == 0).float().mean(0), torch.full((8,), 0.1), atol=0.01, rtol=0)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)
