"""An audit: the completed corpus frozen in `audits/N`, and a sample of it annotated afresh."""

import json
import random
import shutil
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.evidence import latest_answered, tested
from ls_partial_al._campaign.export import corpus_identity, measured_corpus
from ls_partial_al._campaign.forgetting import is_forgotten
from ls_partial_al._campaign.recalls import recall
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.document import document_id
from ls_partial_al._data.request import AUDIT_ROUND, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import write_sentences
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.intervals import sentences_needed
from ls_partial_al._reporting.sampling import Band, Design, Member, member_of
from ls_partial_al._selection.calibration import Calibration, expected_errors
from ls_partial_al._stored import reading_json, write_json

FORMAT_VERSION = 2
CORPUS_FILE, _PLAN_FILE = "corpus.jsonl", "audit.json"
_CANCELLED = "audit_cancelled-1"


@dataclass(frozen=True)
class Drawn:
    """A sentence of the audit's sample, and the request that asks for it."""

    # The number of its stratum.
    band: int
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
    bands: list[Band]
    sample: list[Drawn]

    def folder(self, campaign: Campaign) -> Path:
        """Where the plan and the frozen corpus are."""
        return campaign.folder / "audits" / str(self.number)


def latest_audit(campaign: Campaign) -> Audit | None:
    """The newest audit that was not cancelled, if there is one."""
    notes = campaign.ledger.notes
    numbers = range(notes.get("audits") or 0, 0, -1)
    number = next((n for n in numbers if not notes.get(f"{_CANCELLED}/{n}")), None)
    return _load(campaign, number) if number else None


def _load(campaign: Campaign, number: int) -> Audit:
    path = campaign.folder / "audits" / str(number) / _PLAN_FILE
    remedy = "Restore it from a copy, or begin another with `audit --new`."
    with reading_json(path, FORMAT_VERSION, remedy) as fields:
        # In format 1 each kind was one stratum, and a sentence named its kind.
        bands = [Band(*band) for band in fields.pop("bands", None) or fields.pop("sizes").items()]
        numbers: dict[object, int] = {band.kind: n for n, band in enumerate(bands)}
        changes = campaign.ledger.label_changes()
        sample = [
            Drawn(
                numbers.get(band, band),
                changes.sentence(sentence_from_json(sentence, str(path))),
                key,
            )
            for band, sentence, key in fields.pop("sample")
        ]
        return Audit(**fields, bands=bands, sample=sample)


def corpus_with_errors(
    campaign: Campaign, device: str, progress: Progress, ray_address: str | None = None
) -> Iterator[tuple[Sentence, float]]:
    """The completed corpus, with the errors that the model expects in each sentence."""
    outcomes = tested(campaign, latest_answered(campaign))
    calibrations = [(stage, Calibration(outcomes[stage.name])) for stage in campaign.task.stages]
    measure = partial(expected_errors, calibrations)
    return measured_corpus(campaign, device, progress, ray_address, measure)


def begin_audit(
    campaign: Campaign,
    precision: float,
    size: int | None,
    device: str,
    ray_address: str | None = None,
    progress: Progress | None = None,
    approve: Callable[[int, float], None] = lambda sentences, hours: None,
) -> Audit:
    """Freezes the completed corpus, and queues a sample of it to be annotated blind.

    The size is fixed now: to go on until the interval pleases would bias it. `approve` is told
    the sentences and their modelled hours first, and may raise an error.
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
    members: list[Member] = []

    def counted(corpus: Iterable[tuple[Sentence, float]]) -> Iterator[Sentence]:
        for line, (sentence, errors) in enumerate(corpus):
            if sentence.tokens:
                members.append(member_of(task, line, sentence, errors))
            yield sentence

    corpus = corpus_with_errors(campaign, device, progress or Progress(), ray_address)
    write_sentences(counted(corpus), "jsonl", folder / CORPUS_FILE)
    # An interval is widest at 50, and planning for more than 95 would make too small a sample.
    scored = ledger.models.in_use() if best.is_final else best
    expected = min(95.0, max(50.0, (scored and scored.dev_score) or 0))
    rng = random.Random(f"{campaign.settings.training.seed}/audit/{number}")
    design, items = Design(members), [member.items for member in members]
    strata = design.draw(
        size or sentences_needed(items, expected, precision, design.efficiency), rng
    )
    bands = {line: band for band, (_, own) in enumerate(strata) for line in own}
    with (folder / CORPUS_FILE).open("rb") as file:
        drawn = [
            (bands[n], sentence_from_json(json.loads(x))) for n, x in enumerate(file) if n in bands
        ]
    seconds = sum(member.seconds for member in members if member.line in bands)
    try:
        approve(len(drawn), seconds / 3600)
    except BaseException:
        shutil.rmtree(folder)
        raise
    # In the corpus's order, an audit that is left half done would be of its first half.
    rng.shuffle(drawn)

    with ledger.transaction():
        _recall_open_tasks(campaign)
        keys: dict[str, str] = {}
        for _, sentence in drawn:
            if sentence.text not in keys:
                bare = Sentence(sentence.text, sentence.tokens)
                request = Request(bare, "audit", task.schema.all_labels)
                keys[sentence.text] = ledger.requests.add(request, AUDIT_ROUND).key
        sample = [Drawn(band, sentence, keys[sentence.text]) for band, sentence in drawn]
        began, planned = time.strftime("%Y-%m-%d"), [band for band, _ in strata]
        audit = Audit(number, began, best.version, identity, planned, sample)
        _save(audit, folder)
        ledger.notes.set("audits", number)
    Signal(campaign.folder, "sync").send()
    return audit


def cancel_audit(campaign: Campaign, audit: Audit, is_whole: bool) -> None:
    """Recalls an audit's open tasks. With `is_whole` it gives no result: a part may flatter."""
    with campaign.ledger.transaction():
        _recall_open_tasks(campaign)
        campaign.ledger.notes.set(f"{_CANCELLED}/{audit.number}", is_whole or None)
    Signal(campaign.folder, "sync").send()


def _recall_open_tasks(campaign: Campaign) -> None:
    recall(campaign.ledger, [r.key for r in campaign.open_requests() if r.round == AUDIT_ROUND])


def purge_audits(campaign: Campaign, names: Collection[str]) -> None:
    """Takes all that was forgotten out of the audits' files. `names` were forgotten just now."""

    def stays(sentence: Sentence) -> bool:
        is_named = not document_id(sentence) and str(sentence.id) in names
        return not (is_named or is_forgotten(campaign.ledger, sentence))

    for folder in campaign.folder.glob("audits/*"):
        if not (folder / _PLAN_FILE).exists():
            shutil.rmtree(folder)
            continue
        audit = _load(campaign, int(folder.name))
        _save(replace(audit, sample=[d for d in audit.sample if stays(d.sentence)]), folder)
        for path in folder.glob("*.jsonl"):
            with path.open("rb") as file:
                read = (sentence_from_json(json.loads(line), cycles=True) for line in file)
                write_sentences(filter(stays, read), "jsonl", path)


def _save(audit: Audit, folder: Path) -> None:
    sample = [(d.band, sentence_to_json(d.sentence), d.request_key) for d in audit.sample]
    listed = {"bands": list(map(astuple, audit.bands)), "sample": sample}
    write_json(folder / _PLAN_FILE, FORMAT_VERSION, vars(audit) | listed)
