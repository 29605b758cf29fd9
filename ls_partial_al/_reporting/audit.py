"""An audit: the completed corpus frozen in `audits/N`, and a sample of it annotated afresh."""

import json
import random
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import completed_corpus, corpus_identity
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.request import AUDIT_ROUND, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import write_sentences
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.intervals import sentences_needed
from ls_partial_al._reporting.sampling import Kind, draw, kind_of
from ls_partial_al._stored import reading_json, write_json

FORMAT_VERSION = 1
CORPUS_FILE, _PLAN_FILE = "corpus.jsonl", "audit.json"


@dataclass(frozen=True)
class Drawn:
    """A sentence of the audit's sample, and the request that asks for it."""

    kind: Kind
    # As the frozen corpus has it.
    sentence: Sentence
    request_key: str


@dataclass(frozen=True)
class Audit:
    """An audit's plan: which corpus it is of, and its sample."""

    number: int
    began: str
    model: int
    # Equal for as long as `export --fill model` writes the same corpus.
    corpus_identity: str
    sizes: Mapping[Kind, int]
    sample: list[Drawn]

    def folder(self, campaign: Campaign) -> Path:
        """Where the plan and the frozen corpus are."""
        return campaign.folder / "audits" / str(self.number)


def latest_audit(campaign: Campaign) -> Audit | None:
    """The newest audit, if there has been one."""
    if not (number := campaign.ledger.notes.get("audits")):
        return None
    path = campaign.folder / "audits" / str(number) / _PLAN_FILE
    remedy = "Restore it from a copy, or begin another with `audit --new`."
    with reading_json(path, FORMAT_VERSION, remedy) as fields:
        sample = [
            Drawn(kind, sentence_from_json(sentence, str(path)), key)
            for kind, sentence, key in fields.pop("sample")
        ]
        return Audit(**fields, sample=sample)


def begin_audit(
    campaign: Campaign,
    precision: float,
    size: int | None,
    device: str,
    ray_address: str | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Freezes the completed corpus, and queues a sample of it to be annotated blind.

    The size is fixed now: to go on until the interval pleases would bias it.
    """
    ledger, task = campaign.ledger, campaign.task
    number = (ledger.notes.get("audits") or 0) + 1
    folder, identity, best = (
        campaign.folder / "audits" / str(number),
        corpus_identity(campaign),
        ledger.models.best(),
    )
    if best is None:
        raise UserError(
            "there is no model yet to complete the corpus with.",
            "Run `serve`, and answer until the first training is done.",
            place=str(campaign.folder),
        )
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(0o700, parents=True)
    members: dict[Kind, list[int]] = {}
    items: list[int] = []

    def counted(corpus: Iterable[Sentence]) -> Iterator[Sentence]:
        for line, sentence in enumerate(corpus):
            if sentence.tokens:
                members.setdefault(kind_of(task, sentence), []).append(line)
                items.append(task.score([sentence], [sentence])["predicted"])
            yield sentence

    corpus = completed_corpus(
        campaign, device, progress or Progress(), ray_address, with_unlearnt=False
    )
    write_sentences(counted(corpus), "jsonl", folder / CORPUS_FILE)
    # An interval is widest at 50, and planning for more than 95 would make too small a sample.
    expected = min(95.0, max(50.0, best.dev_score or 0))
    rng = random.Random(f"{campaign.settings.training.seed}/audit/{number}")
    lines = draw(members, size or sentences_needed(items, expected, precision), rng)
    kinds = {line: kind for kind, own in lines.items() for line in own}
    with (folder / CORPUS_FILE).open("rb") as file:
        drawn = [
            (kinds[n], sentence_from_json(json.loads(x))) for n, x in enumerate(file) if n in kinds
        ]
    # In the corpus's order, an audit that is left half done would be of its first half.
    rng.shuffle(drawn)

    with ledger.transaction():
        for request in ledger.requests.in_state("open"):
            if request.round == AUDIT_ROUND:
                ledger.requests.withdraw(request.key)
        keys: dict[str, str] = {}
        for _, sentence in drawn:
            if sentence.text not in keys:
                bare = Sentence(sentence.text, sentence.tokens)
                request = Request(bare, "audit", task.schema.all_labels)
                keys[sentence.text] = ledger.requests.add(request, AUDIT_ROUND).key
        sizes = {kind: len(own) for kind, own in members.items()}
        sample = [Drawn(kind, sentence, keys[sentence.text]) for kind, sentence in drawn]
        audit = Audit(number, time.strftime("%Y-%m-%d"), best.version, identity, sizes, sample)
        _save(audit, folder)
        ledger.notes.set("audits", number)
    Signal(campaign.folder, "sync").send()
    return audit


def _save(audit: Audit, folder: Path) -> None:
    sample = [(d.kind, sentence_to_json(d.sentence), d.request_key) for d in audit.sample]
    write_json(folder / _PLAN_FILE, FORMAT_VERSION, vars(audit) | {"sample": sample})
