import json
from dataclasses import replace

import pytest

import ls_partial_al
from ls_partial_al._config.campaign_file import read_settings, write_settings
from ls_partial_al._config.languages import encoder_for
from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._encoders.fit import misfit
from ls_partial_al._encoders.pretrained import load_tokenizer
from ls_partial_al._errors import UserError
from tests.support import SMALL_ENCODER

GERMAN = "Am 3. Oktober kam Dr. Weber nach Ulm. Er blieb ca. zwei Tage. Der 1. FC Ulm gewann.\n"
DANISH = "Færgen sejler hver morgen fra øen til fastlandet, når vejret tillader det."
CHINESE = "王芳在上海的银行工作了很多年，后来搬到了成都。"


def sentences(text):
    return [Sentence(text, tokenize(text))] * 10


def converted(cli, path, *options):
    out = cli("convert", path, "--to", "jsonl", *options).out
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize("code", ["de", "DE", "de-AT", "de_CH"])
def test_a_language_brings_its_rules_for_sentences(cli, tmp_path, code):
    (path := tmp_path / "brief.txt").write_text(GERMAN)
    assert len(converted(cli, path, "--documents")) > 3
    assert len(converted(cli, path, "--documents", "--language", code)) == 3
    assert len(ls_partial_al.read(path, documents=True, language=code)) == 3


def test_a_campaign_splits_later_imports_by_its_language(cli, tmp_path, tiny_encoder):
    (path := tmp_path / "brief.txt").write_text(GERMAN)
    cli("init", tmp_path / "c", "--task", "ner", "--labels", "PER", "--language", "de",
        "--encoder", tiny_encoder)  # fmt: skip
    assert "3 sentences added" in cli("import", tmp_path / "c", path, "--documents").out


@pytest.mark.parametrize("code", ["german", "cn", "jp", "dk", ""])
def test_what_is_no_language_code_is_refused(cli, tmp_path, code):
    (path := tmp_path / "brief.txt").write_text(GERMAN)
    told = cli("convert", path, "--to", "jsonl", "--language", code, expect=2)
    assert "no language's code" in told.err and "zh" in told.err


def test_a_language_in_the_settings_picks_the_encoder_unless_one_is_named(tmp_path):
    head = 'task = "ner"\nlabels = ["PER"]\npreset = "cpu"\n[training]\n'
    for lines, encoder in [
        ("", "FacebookAI/roberta-base"),
        ('language = "zh-TW"', "google-bert/bert-base-chinese"),
        ('language = "da"', "FacebookAI/xlm-roberta-base"),
        ('language = "da"\nencoder = "mine"', "mine"),
    ]:
        (path := tmp_path / "campaign.toml").write_text(head + lines)
        assert read_settings(path).training.encoder == encoder
    path.write_text(head + 'language = "Danish"')
    with pytest.raises(UserError, match=r"line 5.*no language's code"):
        read_settings(path)


def test_a_campaign_of_an_earlier_release_keeps_its_tokenising(tmp_path, settings):
    write_settings(settings, path := tmp_path / "campaign.toml")
    assert read_settings(path).training.sub_words == "in-context"
    path.write_text(path.read_text().replace('sub_words = "in-context"', ""))
    assert read_settings(path).training.sub_words == "by-word"


@pytest.mark.parametrize("encoder", [encoder_for("en"), SMALL_ENCODER])
def test_an_english_encoder_fits_only_english(encoder, gold):
    load_tokenizer(encoder)
    settings = TrainingSettings(encoder=encoder)
    assert misfit(settings, gold) is None
    for text in (DANISH, CHINESE):
        cause, remedy = misfit(settings, sentences(text))
        assert encoder in cause and "--language" in remedy


def test_a_multilingual_encoder_fits_them_all():
    load_tokenizer(encoder_for("mul"))
    settings = replace(TrainingSettings(), encoder=encoder_for("mul"))
    assert misfit(settings, sentences(DANISH)) is misfit(settings, sentences(CHINESE)) is None


def test_import_and_doctor_warn_of_an_encoder_for_another_language(cli, tmp_path):
    folder, path = tmp_path / "c", tmp_path / "text.txt"
    path.write_text("".join(f"{n}{CHINESE}\n" for n in range(10)))
    cli("init", folder, "--task", "ner", "--labels", "PER", "--encoder", SMALL_ENCODER)
    assert "--language" in cli("import", folder, path).err
    findings = json.loads(cli("doctor", folder, "--json", expect=1).out)
    [finding] = [each for each in findings if each["check"] == "language"]
    assert finding["result"] == "warning" and "--language" in finding["remedy"]


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("王 芳 ， 1 9 8 0 年 生 。", "王芳，1980年生。"),
        ("王芳 在 New York 的 银行 工作 。", "王芳在New York的银行工作。"),
        ("The word 北京 means north capital", "The word 北京 means north capital"),
        ("나는 서울 에 산다", "나는 서울 에 산다"),
    ],
)
def test_words_in_a_column_are_spaced_as_their_script_is(cli, tmp_path, words, text):
    (path := tmp_path / "words.conll").write_text("".join(f"{w} O\n" for w in words.split()))
    [record] = converted(cli, path)
    assert record["text"] == text
    assert [text[start:end] for start, end in record["tokens"]] == words.split()


@pytest.mark.parametrize(
    ("rows", "spans"),
    [
        ("Oslo B-ORG B-LOC\nBank I-ORG O\nfell O O", ["Oslo Bank/ORG", "Oslo/LOC"]),
        ("Ada\tB-PER\tO\tO\t\nleft\tO\tO\tO\t", ["Ada/PER"]),
        ("Oslo NNP B-LOC B-ORG\nBank NNP O I-ORG", ["Oslo Bank/ORG", "Oslo/LOC"]),
        ("Ada NNP B-NP B-PER\nleft VBD B-VP O", ["Ada/PER"]),
        # Gold, and then predictions.
        ("Ada B-PER B-PER\nBo B-PER B-PER\nOslo B-LOC B-ORG", ["Ada/PER", "Bo/PER", "Oslo/ORG"]),
    ],
)
def test_every_column_of_entities_is_read(cli, tmp_path, rows, spans):
    (path := tmp_path / "nested.conll").write_text(rows + "\n")
    [record] = converted(cli, path)
    assert [
        f"{record['text'][s['start'] : s['end']]}/{s['label']}" for s in record["spans"]
    ] == spans
