"""Which parts of a batch to ask about."""

import math
import random
from collections.abc import Container, Sequence
from dataclasses import replace

from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.request import Question
from ls_partial_al._selection.ratio import SAFE_MARGIN
from ls_partial_al._selection.uncertainty import margins, uncertainty_of
from ls_partial_al._tasks.base import Prediction, Stage

# A sentence's place in the batch, and a part's in the sentence.
_Part = tuple[int, int]


def choose_questions(
    stage: Stage,
    batch: Sequence[Prediction],
    ratio: float,
    settings: RoundSettings,
    rng: random.Random,
    earlier: Sequence[Sequence[Question]] = (),
    among: Sequence[Container[int]] = (),
) -> list[list[Question]]:
    """Asks about the most uncertain `ratio` of a stage's parts, and adds a few spot checks.

    Returns each sentence's `earlier` questions, then the new ones. `among` limits the parts.
    """
    earlier = earlier or [() for _ in batch]
    chosen: list[list[Question]] = [[] for _ in batch]

    def ask(row: int, question: Question) -> bool:
        if any(stage.collide(question, other) for other in (*earlier[row], *chosen[row])):
            return False
        chosen[row].append(question)
        return True

    def question_on(row: int, part: int) -> Question:
        question = stage.question(batch[row], part, settings.whole_units)
        return replace(question, margin=float(by_row[row][part]))

    by_row = [margins(prediction.marginals[stage.name]) for prediction in batch]
    uncertainties = {
        (row, part): float(own[part])
        for row, prediction in enumerate(batch)
        for marginals in [prediction.marginals[stage.name]]
        for own in [uncertainty_of(prediction, stage.name, settings.acquisition)]
        for part in stage.deciding_parts(own).tolist()
        # One possible value means that an earlier answer has settled the part.
        if (marginals[part] > 0).sum() > 1 and (not among or part in among[row])
    }
    if settings.strategy == "espa":
        uncertainties = {part: rng.random() for part in uncertainties}
    for row, part in _most_uncertain(uncertainties, ratio):
        ask(row, question_on(row, part))

    # A label that the seed never showed is confidently absent, so only a spot check finds it.
    share = settings.spot_check_share
    wanted = math.floor(sum(map(len, chosen)) * share / (1 - share) + rng.random())
    for row, part in rng.sample(list(uncertainties), len(uncertainties)):
        if not wanted:
            break
        if by_row[row][part] <= SAFE_MARGIN:
            continue
        question = question_on(row, part)
        if _has_words(question, batch[row].sentence.text):
            wanted -= ask(row, replace(question, spot_check=True))
    return [
        [*before, *sorted(own, key=lambda question: question.extents)]
        for before, own in zip(earlier, chosen, strict=True)
    ]


def _most_uncertain(uncertainties: dict[_Part, float], ratio: float) -> list[_Part]:
    """The union of the batch's top share and each sentence's, most uncertain first."""

    def top(parts: list[_Part]) -> list[_Part]:
        # The small step keeps 0.3 * 10 from rounding up to 4.
        return parts[: max(1, math.ceil(ratio * len(parts) - 1e-9))]

    ranked = sorted(uncertainties, key=lambda part: -uncertainties[part])
    by_sentence: dict[int, list[_Part]] = {}
    for part in ranked:
        by_sentence.setdefault(part[0], []).append(part)
    union = {part for parts in (ranked, *by_sentence.values()) for part in top(parts)}
    return [part for part in ranked if part in union]


def _has_words(question: Question, text: str) -> bool:
    return all(any(map(str.isalnum, text[start:end])) for start, end in question.extents)
