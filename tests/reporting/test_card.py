from dataclasses import replace
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._config.campaign_file import write_settings
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Span
from tests.support import sentence

TEXTS = ["<img src=x onerror=alert(1)>", "![a](x.png)", "**R&amp;D**", "a\\|b", "`x` _y_", "a_b"]


class Page(HTMLParser):
    """The card as a Markdown viewer shows it."""

    def __init__(self, card):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(MarkdownIt().enable("table").render(card.read_text()))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_labels_and_the_files_name_are_text_in_the_card(tmp_path, settings, cli):
    spans = [(Span(0, 4, label),) for label in TEXTS]
    answers = [replace(sentence(f"Mira left {n}"), spans=own) for n, own in enumerate(spans)]
    own = replace(settings, schema=Schema("ner", tuple(TEXTS)))
    with Campaign.creating(tmp_path / "c", own) as campaign:
        import_sentences(campaign, answers, "answers")
    cli("export", tmp_path / "c", "--to=jsonl", "-o", tmp_path / "<b>*x*")
    page = Page(tmp_path / "<b>*x*.card.md")
    assert {*TEXTS, "Data card: <b>*x*"} <= set(page.texts)
    assert page.tags.isdisjoint({"img", "b", "em", "strong"})


def test_the_card_gives_the_settings_that_trained_its_model(campaign_of, cli, tmp_path):
    campaign, _ = campaign_of("ner")
    trained = campaign.settings.training
    edited = replace(trained, encoder="another-encoder", learning_rate=0.125)
    write_settings(replace(campaign.settings, training=edited), campaign.folder / "campaign.toml")
    for fill in ("none", "model"):
        cli("export", campaign.folder, "--to=jsonl", "--fill", fill, "-o", tmp_path / "out")
        texts = set(Page(tmp_path / "out.card.md").texts)
        assert texts.isdisjoint({"another-encoder", "0.125"})
    assert {trained.encoder, str(trained.learning_rate)} <= texts
