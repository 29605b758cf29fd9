import json
import shutil

import pytest
from huggingface_hub import constants

from tests.stored.packing import FORMAT_2, TASKS, put_in_hub_cache, studio_of, unpack
from tests.stored.studio import MemoryStudio


@pytest.fixture(autouse=True)
def stored_encoder(tmp_path, monkeypatch):
    put_in_hub_cache(FORMAT_2 / "encoder", tmp_path / "hub")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@pytest.fixture(params=TASKS)
def stored(request, tmp_path, monkeypatch):
    """A copy of a task's folder in `format-2`, as the working directory."""
    folder = shutil.copytree(FORMAT_2 / request.param, tmp_path / request.param)
    unpack(folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def studio(stored, monkeypatch):
    """The stored campaign's Label Studio, running, with the campaign connected to it."""
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "a-key")
    with MemoryStudio(studio_of(stored)).running() as running:
        for path in (stored / "campaign/connection.json", *stored.glob("campaign/source.json")):
            path.write_text(json.dumps(json.loads(path.read_text()) | {"url": running.url}))
        yield running
