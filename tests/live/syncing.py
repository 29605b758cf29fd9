import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import psutil

from ls_partial_al._campaign.signals import is_running
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.connect import connect
from ls_partial_al._server.exchange import exchange
from ls_partial_al._server.web import listening
from tests.support import eventually


def in_a_document(sentence, neighbours):
    before, after = (Sentence(text, tokenize(text)) for text in neighbours)
    return [replace(each, extra={"doc_id": "d"}) for each in (before, sentence, after)]


@contextmanager
def connected(campaign, demo):
    """A project and a backend but no worker: the test runs the sync, so no webhook helps it."""
    port = free_port()
    with ExitStack() as server:

        def start():
            server.enter_context(listening([Backend(campaign.folder)], "127.0.0.1", port))

        start()
        studio = Studio(demo.url, demo.token)
        backend_url = f"http://127.0.0.1:{port}"
        sync = Sync(campaign, connect(campaign.folder, studio, None, backend_url))
        sync.backend_url, sync.start_backend, sync.stop_backend = backend_url, start, server.close
        exchange(sync)
        yield sync


@contextmanager
def served(folder):
    port = free_port()
    command = [sys.executable, "-m", "ls_partial_al", "serve", folder, "--port", str(port)]
    with subprocess.Popen(command) as server:
        try:
            eventually(lambda: is_running(folder, "worker"))
            yield psutil.Process(server.pid), f"http://127.0.0.1:{port}"
        finally:
            server.kill()
    eventually(lambda: not is_running(folder, "worker"))
