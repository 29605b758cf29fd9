"""Completing a corpus of any size with a stored model, a shard at a time."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ls_partial_al._data.sentence import Sentence, token_batches
from ls_partial_al._learning.cluster import on_cluster
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.store import load_model
from ls_partial_al._progress import Progress
from ls_partial_al._tasks.base import PassOn, Prediction

# The same in one process and on a cluster, so that both make the same batches.
_SHARD_WORDS = 8000
Measure = Callable[[Prediction], float]


@dataclass(frozen=True)
class Completer:
    """Completes sentences with the model in a folder, in this process or on a Ray cluster."""

    folder: Path
    device: str
    ray_address: str | None = None
    pass_on: PassOn | None = None

    def complete(
        self, sentences: Iterable[Sentence], count: int, progress: Progress
    ) -> Generator[Sentence, None, None]:
        """Yields the sentences completed, in their order. `count` is for the progress bar."""
        with closing(self.measured(sentences, count, progress, None)) as completed:
            yield from (sentence for sentence, _ in completed)

    def measured(
        self, sentences: Iterable[Sentence], count: int, progress: Progress, measure: Measure | None
    ) -> Generator[tuple[Sentence, float], None, None]:
        """The same, each with what `measure` makes of its prediction, or 0."""
        shards = token_batches(sentences, _SHARD_WORDS, lambda sentence: sentence)
        complete = partial(complete_shard, pass_on=self.pass_on, measure=measure)
        if self.ray_address is None:
            model = load_model(self.folder, self.device)
            done = (complete(model, shard) for shard in shards)
        else:
            done = on_cluster(self.ray_address, self.folder, self.device, complete, shards)
        with closing(done), progress.bar("completing", count, "sentence") as advance:
            for shard in done:
                advance(len(shard))
                yield from shard


def complete_shard(
    model: Model, shard: Sequence[Sentence], pass_on: PassOn | None, measure: Measure | None
) -> list[tuple[Sentence, float]]:
    """Completes and measures the sentences. Equal ones are predicted once."""
    distinct = list(dict.fromkeys(shard))
    predictions = model.predict(distinct)
    if pass_on:
        predictions = list(map(pass_on, distinct, predictions))
    done = [(each.sentence, measure(each) if measure else 0.0) for each in predictions]
    return list(map(dict(zip(distinct, done, strict=True)).__getitem__, shard))
