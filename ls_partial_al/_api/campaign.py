"""A campaign that a Python program drives."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from filelock import Timeout

from ls_partial_al._api.records import AnyPath, Record, Records, as_path, sentences_of
from ls_partial_al._api.requests import Request, answer_in, shown
from ls_partial_al._campaign import campaign as stored
from ls_partial_al._campaign.export import answered_corpus, completed_corpus, guessed_corpus
from ls_partial_al._campaign.guess_intake import GuessImport
from ls_partial_al._campaign.guidelines import guidelines_for, keep_guidelines
from ls_partial_al._campaign.intake import Use, import_sentences
from ls_partial_al._campaign.retrain_policy import lack_for_training
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._campaign.splits import naming_annotators, part_of
from ls_partial_al._campaign.withdrawals import warn_of_withdrawals
from ls_partial_al._config.campaign_file import read_rules
from ls_partial_al._config.checks import with_settings
from ls_partial_al._config.schema import check_schema, with_root
from ls_partial_al._config.settings import PRESETS, Schema, Settings, preset_settings
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._encoders.fit import warn_of_misfit
from ls_partial_al._errors import UserError
from ls_partial_al._formats import SPLITS
from ls_partial_al._formats.jsonl import record_of
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.findings import status_with_audit
from ls_partial_al._selection.uncertainty import AcquisitionFunction

if TYPE_CHECKING:
    from ls_partial_al._campaign.loop import Loop


class Campaign:
    """The active-learning loop over a campaign's folder, the same one that the commands use.

    Each call stores its result before it returns. Use one object in one thread.
    Set `show_progress` to False for no progress bars.

    >>> from ls_partial_al import Campaign
    >>> campaign = Campaign.create("news", labels=["PER"], encoder="encoder", steps=5)
    >>> campaign.add(["Ada left.", "Ada came back."])["added"]
    2
    >>> for request in campaign.ask():
    ...     campaign.answer(request, {"spans": [{"start": 0, "end": 3, "label": "PER"}]})
    >>> campaign.retrain()["version"]
    1
    >>> [record["spans"][0]["label"] for record in campaign.export()]
    ['PER', 'PER']
    """

    show_progress = True

    def __init__(self, folder: AnyPath) -> None:
        self.folder = as_path(folder).resolve()
        self._stored = stored.Campaign(self.folder)

    @classmethod
    def create(
        cls,
        folder: AnyPath,
        task: str = "ner",
        *,
        labels: Sequence[str],
        trigger_labels: Sequence[str] = (),
        link_labels: Sequence[str] = (),
        nested: bool = False,
        schema: AnyPath | None = None,
        preset: str | None = None,
        guidelines: AnyPath | None = None,
        **settings: Any,
    ) -> Self:
        """Makes a campaign in a new folder, as `init` does.

        With `nested`, the model finds mentions inside mentions too. `schema` is a TOML file with
        rules for links, and `guidelines` a Markdown file. Any other keyword is a setting of
        `campaign.toml`, such as `language`, `encoder` or `steps`.
        """
        lists = map(_label_list, (labels, trigger_labels, link_labels))
        rules = read_rules(as_path(schema)) if schema else ()
        annotated = with_root(Schema(task, next(lists), next(lists), next(lists), rules, nested))
        check_schema(annotated)
        stored.check_vacant(as_path(folder))
        read = guidelines_for(
            as_path(folder), as_path(guidelines) if guidelines else None, annotated
        )
        with stored.Campaign.creating(as_path(folder), _settings(annotated, preset, settings)):
            keep_guidelines(as_path(folder), read)
            return cls(folder)

    @classmethod
    def open(cls, folder: AnyPath) -> Self:
        """Opens a campaign that `create` or `init` made."""
        return cls(folder)

    def add(
        self, records: Records, as_: Use | Literal["guesses"] = "pool", source: str = "a program"
    ) -> dict[str, int]:
        """Imports records, or none if one is faulty. Returns the counts that `import` prints.

        "pool" takes their text alone; "answers" and "dev" take their labels too. "guesses" takes
        them as those of another system, which `source` names.
        """
        _check_choice("as_", as_, (*get_args(Use), "guesses"))
        names = ["added", "repeats", "already_there", "answers"]
        if as_ == "guesses":
            counts = GuessImport(self._stored, sentences_of(records), str(source)).write(Progress())
            names.append("guesses")
        else:
            counts = import_sentences(self._stored, sentences_of(records), as_)
        warn_of_misfit(self._stored.settings.training, self._stored.ledger.texts.in_no_order())
        return {name: getattr(counts, name) for name in names}

    def ask(self, acquisition: AcquisitionFunction | None = None) -> list[Request]:
        """Returns the open requests. If there are none, the latest model selects a round.

        `acquisition` gets one sentence's marginals, an array [part, value], and returns each
        part's uncertainty. The list is empty once the pool or the budget is used up.
        """
        with self._driving():
            requests = self._loop.ask(Progress(self.show_progress), acquisition)
        return [shown(self._stored, request) for request in requests]

    def answer(
        self,
        request: Request,
        record: Mapping[str, Any] | None,
        *,
        annotator: str | None = None,
        seconds: float | None = None,
    ) -> None:
        """Stores a full or partial record as the answer to a request. None skips the sentence.

        Labels whose source is `model` are not answers. The record may leave out `text` and
        `tokens`. A second answer from the same annotator replaces the first.
        """
        key = request.key if isinstance(request, Request) else None
        if not (asked := key and self._stored.ledger.requests.get(key)):
            raise UserError("this is no request of this campaign.", "Give one that `ask` returned.")
        if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
            raise UserError(f"seconds cannot be {seconds!r}.", "Give a number from 0, or None.")
        said = None if record is None else answer_in(record, asked, self._stored.task)
        author = None if annotator is None else str(annotator)
        origin = f"python/{key}/{author or ''}"
        self._stored.submit(Answer(origin, said, None, author, time.time(), seconds), asked)

    def retrain(self, self_train: bool = False) -> dict[str, Any]:
        """Trains on all answers, unless the latest model has. Returns its version and dev score.

        `self_train` then distils a student from it, which `export` and `load` use if it is better.
        """
        if self_train and self._stored.settings.training.self_training == "off":
            remedy = 'Set self_training to "two-stage" or "three-stage".'
            raise UserError("this campaign's self_training is off.", remedy)
        progress = Progress(self.show_progress)
        with self._driving():
            if not (model := self._loop.retrain(progress, insist=True)):
                lack = lack_for_training(self._stored, insist=True)
                raise UserError(f"training cannot start: {lack}.", "Answer some requests first.")
            if self_train:
                model = self._loop.learner.student(self._loop.learner.in_use(model), progress)
        return {"version": model.version, "dev_score": model.dev_score}

    def status(self) -> dict[str, Any]:
        """Returns the fields of `status --json`."""
        return status_with_audit(self._stored)

    def export(
        self,
        fill: Literal["none", "model", "guesses"] = "none",
        *,
        split: Literal["train", "dev", "test"] | None = None,
        fully_answered: bool = False,
        annotators: bool = False,
    ) -> list[Record]:
        """Returns the answered sentences, or the whole corpus filled by the model or by guesses.

        The other arguments do as the options of `export` with their names.
        """
        _check_choice("fill", fill, ("none", "model", "guesses"))
        _check_choice("split", split or "train", SPLITS)
        own = self._stored
        corpus: Iterable[Sentence]
        warn_of_withdrawals(own)
        if fill == "model":
            corpus = completed_corpus(
                own, own.settings.training.device, Progress(self.show_progress)
            )
        else:
            corpus = guessed_corpus(own) if fill == "guesses" else answered_corpus(own)
        corpus = part_of(own, corpus, split, fully_answered)
        return list(map(record_of, naming_annotators(own, corpus) if annotators else corpus))

    def close(self) -> None:
        """Closes the ledger and lets go of the model. A `with` block does this at its end."""
        self._stored.ledger.close()
        vars(self).pop("_loop", None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Campaign({str(self.folder)!r})"

    @cached_property
    def _loop(self) -> "Loop":
        # Not at the top: it imports torch, which `add`, `status` and `export` do without.
        from ls_partial_al._campaign.loop import Loop

        return Loop(self._stored)

    @contextmanager
    def _driving(self) -> Iterator[None]:
        """Holds the worker's lock, since two drivers would number their models and rounds alike."""
        lock = process_lock(self.folder, "worker")
        try:
            # `status` takes the lock for a moment, to see whether it is free.
            lock.acquire(timeout=1)
        except Timeout:
            raise UserError(
                "`serve` or another program is training and selecting for this campaign.",
                "Stop it first. `add`, `status` and `export` work beside it.",
                place=str(self.folder),
            ) from None
        try:
            yield
        finally:
            lock.release()


def _settings(schema: Schema, preset: str | None, given: Mapping[str, Any]) -> Settings:
    """The preset with the given settings, once the device and the encoder are found."""
    from ls_partial_al._encoders.devices import find_device
    from ls_partial_al._encoders.pretrained import check_encoder

    _check_choice("preset", preset or "cpu", list(PRESETS))
    own = with_settings(preset_settings(schema, preset or "cpu"), **given).training
    on_gpu = find_device(own.device).type == "cuda"
    check_encoder(own.encoder)
    # A campaign can be served from anywhere, so it names folders by their full paths.
    folders = {"encoder": own.encoder, "start_from": own.start_from}
    in_full = {k: str(Path(v).resolve()) for k, v in folders.items() if v and Path(v).is_dir()}
    base = preset_settings(schema, preset or ("gpu" if on_gpu else "cpu"))
    return with_settings(base, **{**given, **in_full})


def _label_list(labels: Sequence[str]) -> tuple[str, ...]:
    if isinstance(labels, str) or not all(isinstance(label, str) for label in labels):
        raise UserError(f"{labels!r} is no list of labels.", 'Write it like ["PER", "ORG"].')
    return tuple(labels)


def _check_choice(name: str, given: object, choices: Sequence[str]) -> None:
    if given not in choices:
        raise UserError(f"{name} cannot be {given!r}.", f"Use one of: {', '.join(choices)}.")
