"""Text, answers and secrets are their owner's alone. Settings and models follow the umask."""

import os

import pytest

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._labelstudio.connection import Connection, save_connection
from ls_partial_al._runtime.prefills import wish_for
from tests.campaign.driving import next_round

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(folder):
    """The files that another user could read, if the folder itself were open."""
    for path in folder.iterdir():
        if path.stat().st_mode & 0o077:
            yield from open_to_others(path) if path.is_dir() else [path]


def test_only_settings_and_whole_models_are_open_to_other_users(new_campaign, gold, cli, tmp_path):
    campaign = new_campaign()
    import_sentences(campaign, gold[:30], "answers")
    next_round(campaign)
    wish_for(campaign.folder, "key", "Some text")
    save_connection(campaign.folder, Connection("http://127.0.0.1:9", 1, 1, "a-stored-key"))
    cli("audit", campaign.folder, "--size", "10")
    cli("backup", campaign.folder, tmp_path / "backup")
    cli("restore", tmp_path / "backup", tmp_path / "restored")

    def shareable(folder):
        model = {path for path in (folder / "models").rglob("*") if path.is_file()}
        assert any(path.suffix == ".safetensors" for path in model)
        return {folder / "campaign.toml", *model}

    assert set(open_to_others(campaign.folder)) == shareable(campaign.folder)
    for copy in (tmp_path / "backup", tmp_path / "restored"):
        assert set(open_to_others(copy)) <= shareable(copy)
        assert {path.stat().st_mode & 0o777 for path in shareable(copy)} == {0o644}
