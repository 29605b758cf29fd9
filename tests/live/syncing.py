from contextlib import contextmanager

from ls_partial_al._studio.addresses import free_port
from ls_partial_al._studio.backend import Backend
from ls_partial_al._studio.client import Studio
from ls_partial_al._studio.connect import connect
from ls_partial_al._studio.sync import Sync
from ls_partial_al._studio.web import listening


@contextmanager
def connected(campaign, demo):
    """A project and a backend but no worker: the test runs the sync, so no webhook helps it."""
    port = free_port()
    with listening(Backend(campaign.folder), "127.0.0.1", port):
        studio = Studio(demo.url, demo.token)
        sync = Sync(campaign, connect(campaign.folder, studio, None, f"http://127.0.0.1:{port}"))
        sync.run()
        yield sync
