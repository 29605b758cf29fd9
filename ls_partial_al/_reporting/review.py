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
from ls_partial_al._reporting.agreement import rival_answers
from ls_partial_al._reporting.differences import as_opinion, differences, request_about
from ls_partial_al._stored import write_private

# The format version is in the name: without the file, the models are trained again.
_SAVED = "run/review-1.json"
_REASON = "An earlier answer is disputed."


@dataclass(frozen=True)
class Suspect:
    text: str
    question: Question
    by: Literal["annotators", "model"]
    # The model's probability that the answer is wrong.
    confidence: float | None
    # The answer that counts now, and the other view, in words.
    answer: str
    other: str


def suspects(campaign: Campaign, folds: int, device: str, progress: Progress) -> list[Suspect]:
    """People's first, then the model's by its confidence. None that was sent back before."""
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
    """Returns the number of sentences."""
    by_text: dict[str, list[Question]] = {}
    for suspect in chosen:
        by_text.setdefault(suspect.text, []).append(suspect.question)
    ledger, known = campaign.ledger, campaign.knowledge().by_text()
    with ledger.transaction():
        number = ledger.rounds.current_number()
        for text, questions in by_text.items():
            request = request_about(campaign.task, known[text], questions, "review", _REASON)
            add_pages(campaign, request, number)
    Signal(campaign.folder, "sync").send()
    return len(by_text)


def _of_annotators(campaign: Campaign) -> Iterator[Suspect]:
    task, known = campaign.task, campaign.knowledge().by_text()
    for earlier, _ in rival_answers(campaign):
        if (counts := known.get(earlier.text)) and (
            not counts.heads or counts.tokens == earlier.tokens
        ):
            earlier = earlier.sharing_tokens(counts.tokens)
            counts = counts.sharing_tokens(earlier.tokens)
            for _, question in differences(task, counts, as_opinion(task, earlier)):
                views = (_in_words(view, question) for view in (counts, earlier))
                yield Suspect(counts.text, question, "annotators", None, *views)


def _of_models(campaign: Campaign, folds: int, device: str, progress: Progress) -> list[Suspect]:
    knowledge, path = campaign.knowledge(), campaign.folder / _SAVED
    answered = [*knowledge.train, *knowledge.dev]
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
    """A model learns its training answers by heart, wrong ones too, so each is held out once."""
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
                views = (_in_words(view, question) for view in (said, opinion.sentence))
                confidence = 1 / (1 + math.exp(-strength))
                found.append((strength, Suspect(said.text, question, "model", confidence, *views)))
    return [suspect for _, suspect in sorted(found, key=lambda pair: -pair[0])]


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
