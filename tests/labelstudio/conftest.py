import pytest

from tests.labelstudio.stand_in import StandIn, on_loopback


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "the-users-key")
    studio = StandIn()
    with on_loopback(studio.app) as studio.url:
        yield studio
