import io
import json

import pytest
import sentencepiece
import torch
from transformers import AutoTokenizer, DebertaV2Config, DebertaV2Model

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._encoders.pieces import Pieces
from ls_partial_al._encoders.words import WordEncoder

XLM_R, ROBERTA = "FacebookAI/xlm-roberta-base", "FacebookAI/roberta-base"
TEXTS = [
    "I saw (Ada's) e-mail, “twice”: it cost $3.50!",
    "A ferry left Ærø.",
    "王芳在上海的银行工作了12年。",
    "東京で友だちに会いました。",
]


def plain(text):
    return Sentence(text, tokenize(text))


def chosen(pieces, text, in_context=True):
    [(runs, places)] = pieces.split([plain(text)], in_context, 100)
    return pieces.tokenizer.convert_ids_to_tokens([runs[run][place] for run, place in places])


@pytest.fixture(scope="module")
def deberta(tmp_path_factory, gold):
    """As DeBERTa-v3 is published: its tokenizer is a SentencePiece model, and nothing else."""
    folder, model = tmp_path_factory.mktemp("deberta"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*TEXTS, *(each.text for each in gold)]),
        model_writer=model,
        **{"vocab_size": 300, "character_coverage": 1.0, "num_threads": 1, "minloglevel": 2},
        **{"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3},
        **{"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"},
    )
    (folder / "spm.model").write_bytes(model.getvalue())
    (folder / "tokenizer_config.json").write_text(json.dumps({"vocab_type": "spm"}))
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    relative = {"relative_attention": True, "position_biased_input": False}
    config = DebertaV2Config(
        vocab_size=310, num_hidden_layers=2, pos_att_type=["p2c", "c2p"], **sizes, **relative
    )
    DebertaV2Model(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    "name",
    [
        ROBERTA,
        XLM_R,
        "google-bert/bert-base-multilingual-cased",
        "answerdotai/ModernBERT-base",
        "albert/albert-base-v2",
        "google-t5/t5-small",
        "deberta",
    ],
)
def test_a_sentences_sub_words_are_the_tokenizers_own(name, request):
    name = request.getfixturevalue(name) if name == "deberta" else name
    pieces, theirs = Pieces(name), AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    for text in TEXTS:
        [(runs, places)] = pieces.split([sentence := plain(text)], True, 100)
        encoded = theirs(text, return_offsets_mapping=True)
        assert pieces.wrap(runs) == encoded["input_ids"]
        for (start, end), (run, place) in zip(sentence.tokens, places, strict=True):
            at = len(pieces.opening) + sum(map(len, runs[:run])) + place
            first, last = encoded["offset_mapping"][at]
            assert first < end and start < last, "a word's sub-word lies on it"


def test_chinese_characters_take_sub_words_that_hold_them():
    pieces = Pieces(XLM_R)
    own = chosen(pieces, TEXTS[2])
    assert all(word[0] in piece for word, piece in zip(plain(TEXTS[2]).words, own, strict=True))
    assert "▁" in chosen(pieces, TEXTS[2], in_context=False)


def test_spaced_english_is_split_as_it_was_word_by_word(gold):
    pieces = Pieces(ROBERTA)
    spaced = [plain(" ".join(sentence.words)) for sentence in gold]
    assert pieces.split(spaced, True, 100) == pieces.split(spaced, False, 100)


def test_a_line_break_or_two_spaces_read_as_one_space():
    pieces = Pieces(ROBERTA)
    assert chosen(pieces, "Ada\r\nleft  Oslo") == ["ĠAda", "Ġleft", "ĠOslo"]


@torch.no_grad()
def test_deberta_loads_and_reads_a_sentence_alike_alone_and_in_a_batch(deberta, tmp_path):
    settings = TrainingSettings(sub_words="in-context", mixed_precision=False)
    (encoder := WordEncoder(deberta, settings)).save(tmp_path)
    together = encoder(list(map(plain, TEXTS)))[0]
    alone = WordEncoder(str(tmp_path), settings)([plain(TEXTS[1])])[0][0]
    torch.testing.assert_close(together[1, : len(alone)], alone, atol=1e-4, rtol=1e-4)
