"""Makes a model less sure where another system's guess differs from its own."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import Prediction, Stage, Task

# Before there is evidence, the guess is right in one of this many differences.
_PRIOR = 4


class SecondOpinion:
    """Mixes guesses into the marginals, as far as the dev set shows that they deserve."""

    def __init__(
        self,
        task: Task,
        guesses: Mapping[str, Sentence],
        on_dev: Sequence[Prediction],
        dev: Sequence[Sentence],
    ) -> None:
        """`guesses` are by text."""
        self._task, self._guesses = task, guesses
        # By stage: where the two differ, how often the guess is right.
        self._trust = {}
        for stage in task.stages:
            is_right = Counter[bool]()
            for prediction, gold in zip(on_dev, dev, strict=True):
                if differences := list(self._differences(stage, prediction)):
                    allowed = stage.allowed(prediction.sentence, gold)
                    is_right.update(
                        bool(allowed[d]) for d in differences if not allowed[d[0]].all()
                    )
            self._trust[stage.name] = (is_right[True] + 1) / (is_right.total() + _PRIOR)

    def __call__(self, prediction: Prediction) -> Prediction:
        """The prediction with smaller margins where the guess differs. Its best values stay."""
        if prediction.sentence.text not in self._guesses:
            return prediction
        marginals = {name: each.copy() for name, each in prediction.marginals.items()}
        kept = {name: each.copy() for name, each in prediction.kept.items()}
        for stage in self._task.stages:
            for part, value in self._differences(stage, prediction):
                row, column = marginals[stage.name][part], value
                if stage.name in kept:
                    values = kept[stage.name][part]
                    column = int((values == value).argmax() if value in values else row.argmin())
                    values[column] = value
                # A marginal of 0 is an answer's doing, and stays.
                if row[column] > 0:
                    gap = row.max() - row[column]
                    share = min(self._trust[stage.name], 0.98 * gap / (1 + gap))
                    row *= 1 - share
                    row[column] += share
        return replace(prediction, marginals=marginals, kept=kept)

    def _differences(self, stage: Stage, prediction: Prediction) -> Iterator[tuple[int, int]]:
        """Each part on which the guess rules out the model's best value, and the guess's value."""
        guess = self._guesses.get(prediction.sentence.text)
        if guess and guess.tokens == prediction.sentence.tokens:
            allowed = stage.allowed(prediction.sentence, guess)
            best = prediction.ranked(stage.name)[0][:, 0]
            for part in np.flatnonzero(~allowed[np.arange(len(best)), best]).tolist():
                yield part, int(allowed[part].argmax())
