from dataclasses import replace

from huggingface_hub import DatasetCard

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from tests.support import sentence


def documents(numbers):
    """Two sentences each, of which the second is partly answered."""
    lines = "[Ada|PER] wrote {}", "[Bo|PER] read _it {}"
    return [
        replace(sentence(line.format(n)), extra={"doc_id": f"d{n}"})
        for n in numbers
        for line in lines
    ]


def test_splits_keep_documents_whole_and_stay_as_the_corpus_grows(answered, exported):
    folder = answered("ner", documents(range(60)))

    def splits(*options):
        names = "train", "dev", "test"
        return [
            [s.extra["doc_id"] for s in exported(folder, "--split", x, *options)] for x in names
        ]

    before = splits()
    assert sorted(name for own in before for name in set(own)) == sorted(f"d{n}" for n in range(60))
    assert all(before) and len(before[0]) > len(before[1]) + len(before[2])
    assert splits("--fully-answered") == [own[::2] for own in before]
    with Campaign(folder) as campaign:
        import_sentences(campaign, documents(range(60, 90)), "answers")
    assert [now[: len(then)] for now, then in zip(splits(), before, strict=True)] == before


def test_answers_from_before_a_new_label_are_not_full_ones(answered, cli):
    folder = answered("ner", [sentence("[Ada|PER] left on Tuesday")])
    cli("labels", folder, "add", "DATE")
    told = cli("export", folder, "--to=conll", "--fully-answered")
    assert not told.out and "1 sentence(s) are left out" in told.err


def test_datasets_loads_the_splits_by_their_card(answered, exported, cli, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    folder, out = answered("ner", documents(range(60))), tmp_path / "corpus: 1"
    assert (
        "Name a new or empty folder"
        in cli("export", folder, "--to=huggingface", "--split=all", expect=2).err
    )
    cli("export", folder, "--to=huggingface", "--split=all", "--fully-answered", "-o", out)
    card = DatasetCard.load(out / "README.md")
    assert (card.data.pretty_name, card.data.task_categories) == (
        "corpus: 1",
        ["token-classification"],
    )
    loaded = datasets.load_dataset(
        str(out.rename(tmp_path / "corpus")), cache_dir=str(tmp_path / "cache")
    )
    assert list(loaded) == ["train", "validation", "test"]
    assert len(loaded["train"]) == len(exported(folder, "--split=train"))
    assert {tuple(tags) for tags in loaded["test"]["ner_tags"]} == {("B-PER", "O", "O")}
