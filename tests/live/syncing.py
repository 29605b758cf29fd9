from contextlib import contextmanager
from dataclasses import replace

from ls_partial_al._records.sentence import Sentence
from ls_partial_al._records.tokenizer import tokenize
from ls_partial_al._studio.addresses import free_port
from ls_partial_al._studio.backend import Backend
from ls_partial_al._studio.client import Studio
from ls_partial_al._studio.connect import connect
from ls_partial_al._studio.sync import Sync
from ls_partial_al._studio.web import listening

NEIGHBOURS = ['=1+1 <b>$text</b> &amp; "before"', "<img src=x> $pal_before {{idx}} after"]


def in_a_document(sentence):
    before, after = (Sentence(text, tokenize(text)) for text in NEIGHBOURS)
    return [replace(each, extra={"doc_id": "d"}) for each in (before, sentence, after)]


@contextmanager
def connected(campaign, demo):
    """A project and a backend but no worker: the test runs the sync, so no webhook helps it."""
    port = free_port()
    with listening(Backend(campaign.folder), "127.0.0.1", port):
        studio = Studio(demo.url, demo.token)
        sync = Sync(campaign, connect(campaign.folder, studio, None, f"http://127.0.0.1:{port}"))
        sync.run()
        yield sync
