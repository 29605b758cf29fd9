"""The answers most worth a second look: those that people, or a model new to them, dispute."""

import json
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.follow_ups import add_pages
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.request import Question
from ls_partial_al._data.sentence import Sentence, overlap
from ls_partial_al._errors import UserError, log
from ls_partial_al._ledger.bodies import question_from_json
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.agreement import answer_pairs
from ls_partial_al._reporting.differences import as_opinion, differences, request_about
from ls_partial_al._stored import write_private

# The format version is in the name: without the file, the models are trained again.
_SAVED = "run/review-1.json"
_REASON = "An earlier answer is disputed."


@dataclass(frozen=True)
class Suspect:
    """A part of an answer that another annotator, or a model, disputes."""

    text: str
    question: Question
    by: Literal["annotators", "model"]
    # The model's probability that the answer is wrong.
    confidence: float | None
    # The answer that counts now, and the other view, in words.
    answer: str
    other: str
    # Which of the text's copies it is, where they differ.
    uid: str | None = None


def suspects(campaign: Campaign, folds: int, device: str, progress: Progress) -> list[Suspect]:
    """Lists the disputed answers that were not sent back before: people's, then the model's."""
    listed: list[Suspect] = []
    raised: dict[str, list[Question]] = {}
    by_model = _of_models(campaign, folds, device, progress) if folds else []
    for suspect in (*_of_annotators(campaign), *by_model):
        if suspect.text not in raised:
            asked = campaign.ledger.requests.all_for(suspect.text)
            raised[suspect.text] = [q for r in asked if r.purpose == "review" for q in r.questions]
        stage = next(
            stage for stage in campaign.task.stages if stage.name == suspect.question.stage
        )
        if not any(stage.collide(suspect.question, other) for other in raised[suspect.text]):
            raised[suspect.text].append(suspect.question)
            listed.append(suspect)
    return listed


def send_back(campaign: Campaign, chosen: Sequence[Suspect]) -> int:
    """Queues the suspects as questions. Returns the number of sentences."""
    by_sentence: dict[tuple[str, str | None], list[Question]] = {}
    for suspect in chosen:
        by_sentence.setdefault((suspect.text, suspect.uid), []).append(suspect.question)
    ledger, merged = campaign.ledger, campaign.merger.answers()
    with ledger.transaction():
        number = ledger.rounds.current_number()
        for key, questions in by_sentence.items():
            request = request_about(
                campaign.task,
                merged.labellings.get(key) or merged.labellings[key[0], None],
                questions,
                "review",
                _REASON,
            )
            add_pages(campaign, request, number)
    Signal(campaign.folder, "sync").send()
    return len(by_sentence)


def _of_annotators(campaign: Campaign) -> Iterator[Suspect]:
    task, merged = campaign.task, campaign.merger.answers()
    for earlier, _ in answer_pairs(campaign):
        if (counts := merged.about(earlier)) and (
            not counts.heads or counts.tokens == earlier.tokens
        ):
            earlier = earlier.sharing_tokens(counts.tokens)
            counts = counts.sharing_tokens(earlier.tokens)
            for _, question in differences(task, counts, as_opinion(task, earlier)):
                yield _suspect(counts, earlier, question, None)


def _of_models(campaign: Campaign, folds: int, device: str, progress: Progress) -> list[Suspect]:
    merged, path = campaign.merger.answers(), campaign.folder / _SAVED
    answered = [*merged.train, *merged.dev]
    identity = fingerprint((folds, replace(campaign.settings.training, device="")), answered)
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
        if saved["identity"] == identity:
            return [
                Suspect(**d | {"question": question_from_json(d["question"])})
                for d in saved["doubts"]
            ]
    except (OSError, ValueError, KeyError, TypeError):
        pass
    found = cross_examine(campaign, answered, folds, device, progress)
    path.parent.mkdir(0o700, exist_ok=True)
    write_private(path, json.dumps({"identity": identity, "doubts": list(map(asdict, found))}))
    return found


def cross_examine(
    campaign: Campaign, answered: Sequence[Sentence], folds: int, device: str, progress: Progress
) -> list[Suspect]:
    """Finds wrong answers by cross-validation: a model learns its own training set by heart."""
    from ls_partial_al._learning.recipes import train_teacher
    from ls_partial_al._learning.trainer import Run

    task, settings = campaign.task, replace(campaign.training, device=device)
    if sum(bool(task.label_counts([sentence])) for sentence in answered) < 10 * folds:
        raise UserError(
            f"fewer than {10 * folds} answered sentences hold a label: too few to judge by.",
            "Answer more, or list the annotators' disagreements alone with --no-model.",
            place=str(campaign.folder),
        )
    shuffled, found = random.Random(settings.seed).sample(answered, len(answered)), []
    for fold in range(folds):
        log.info("Training model %d of %d, each without a part of the answers.", fold + 1, folds)
        others = [sentence for n, sentence in enumerate(shuffled) if n % folds != fold]
        held_out = shuffled[fold::folds]
        model = train_teacher(task, settings, others, Run(progress=progress))
        opinions = model.predict([sentence.unlabelled() for sentence in held_out], progress)
        del model
        for said, opinion in zip(held_out, opinions, strict=True):
            for strength, question in differences(task, said, opinion):
                confidence = 1 / (1 + math.exp(-strength))
                found.append((strength, _suspect(said, opinion.sentence, question, confidence)))
    return [suspect for _, suspect in sorted(found, key=lambda pair: -pair[0])]


def _suspect(said: Sentence, other: Sentence, asked: Question, confidence: float | None) -> Suspect:
    by: Literal["annotators", "model"] = "annotators" if confidence is None else "model"
    return Suspect(
        said.text, asked, by, confidence, _in_words(said, asked), _in_words(other, asked), said.uid
    )


def _in_words(sentence: Sentence, question: Question) -> str:
    spans = sentence.spans or ()
    if sentence.heads and sentence.deprels:
        word = sentence.tokens_in(question.extents[0])[0]
        head = sentence.heads[word]
        head_word = "?" if head is None else ["ROOT", *sentence.words][head]
        return f"{sentence.deprels[word] or '?'} of {head_word}"
    if len(question.extents) == 1:
        near = [span for span in spans if overlap(span.extent, question.extents[0])]
        return ", ".join(f"{s.label} “{sentence.text[s.start : s.end]}”" for s in near) or "nothing"
    places = {span.id: span.extent for span in spans}
    between = (
        x
        for x in sentence.links or ()
        if {places[x.from_id], places[x.to_id]} == {*question.extents}
    )
    return ", ".join(link.label for link in between) or "no link"
