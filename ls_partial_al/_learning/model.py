"""An encoder with a head for each stage of a task."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens, token_batches
from ls_partial_al._encoders.devices import find_device, seeded
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._encoders.words import WordEncoder
from ls_partial_al._learning.batches import similar_lengths
from ls_partial_al._learning.disagreement import DROPOUT_PASSES, Disagreement
from ls_partial_al._learning.memory import Splitter
from ls_partial_al._process import collect_garbage
from ls_partial_al._progress import Progress
from ls_partial_al._structures.base import Structure
from ls_partial_al._structures.losses import distillation_loss, marginal_nll
from ls_partial_al._tasks.base import Marginals, PerPart, Prediction, Stage, Task
from ls_partial_al._tensors import upload

# The words read at once: enough to keep the device busy.
_READING_WORDS = {"cpu": 1200, "cuda": 8000}
# The sample that int8 is fitted to, and the words from which on that pays.
_SAMPLE_WORDS, _LEAST_ROUGH_WORDS = 200, 3000
# For each level, [sentence, word, width].
_Vectors = Sequence[Tensor]


class _Group(NamedTuple):
    """Some of a batch's sentences, which go through the heads together."""

    rows: list[int]
    sentences: list[Sentence]
    words: _Vectors


class _StageInput(NamedTuple):
    """What one stage was given of the group with this number."""

    group: int
    stage: Stage
    decoded_so_far: list[Sentence]
    allowed: Tensor
    parts: list[int]


class _Likeliest(NamedTuple):
    """A sentence's marginals in one stage. If only some are kept, also the values they are of."""

    marginals: Marginals
    values: NDArray[np.intp] | None


class Model(nn.Module):
    """A task's model: it gives the two losses, and predicts under the constraints of answers."""

    @gpu_errors_explained()
    def __init__(self, task: Task, settings: TrainingSettings, stored_encoder: str = "") -> None:
        """Builds it from the seed. A `stored_encoder` folder stands in for `settings.encoder`."""
        super().__init__()
        self.task, self.settings = task, settings
        # An earlier model may linger in a reference cycle, and there is no room for both.
        collect_garbage()
        two_levels = any(stage.level for stage in task.stages)
        with seeded(settings.seed):
            self.encoder = WordEncoder(stored_encoder or settings.encoder, settings, two_levels)
            self.heads = nn.ModuleDict({s.name: s.head(self.encoder.width) for s in task.stages})
        if settings.freeze_embeddings:
            self.encoder.transformer.get_input_embeddings().requires_grad_(False)
        self._splitter = Splitter()
        self.to(find_device(settings.device))
        self.encoder.try_float16()

    @property
    def _is_quadratic(self) -> bool:
        return any(stage.is_quadratic for stage in self.task.stages)

    def loss(self, batch: Sequence[Sentence], teacher: "Model | None") -> Tensor:
        """The distillation loss if there is a teacher, else the likelihood loss."""
        return self.distillation_loss(batch, teacher) if teacher else self.likelihood_loss(batch)

    def likelihood_loss(self, batch: Sequence[Sentence]) -> Tensor:
        """The negative log marginal likelihood of the answers, summed over batch and stages."""
        losses = [
            marginal_nll(self._structure(stage, words, given), self._allowed(stage, given)[0])
            for _, given, words in self._groups(batch)
            for stage in self.task.stages
        ]
        return torch.cat(losses).sum()

    def distillation_loss(self, batch: Sequence[Sentence], teacher: "Model") -> Tensor:
        """The cross-entropy against the teacher held to the answers, summed likewise."""
        with torch.no_grad():
            taught = list(teacher.eval()._groups(batch))
        losses = []
        for (_, decoded, words), by_teacher in zip(self._groups(batch), taught, strict=True):
            for stage in self.task.stages:
                with torch.no_grad():
                    belief = teacher._structure(stage, by_teacher.words, decoded)
                allowed, parts = self._allowed(stage, decoded)
                student = self._structure(stage, words, decoded)
                losses.append(distillation_loss(student, belief, allowed))
                if stage is not self.task.stages[-1]:
                    decoded, _ = _complete(stage, decoded, belief.given(allowed), parts)
        return torch.cat(losses).sum()

    @gpu_errors_explained()
    @torch.no_grad()
    def predict(
        self,
        sentences: Sequence[Sentence],
        progress: Progress | None = None,
        with_disagreement: bool = False,
        rough: bool = False,
    ) -> list[Prediction]:
        """Complete each sentence. The labels that it has are constraints.

        With `rough`, a slow chip trades some exactness for speed, as in choosing questions.
        """
        self.eval()
        no_parts = {stage.name: np.empty((0, 1)) for stage in self.task.stages}
        predictions = [Prediction(sentence, no_parts) for sentence in sentences]

        def infer(pieces: list[list[Sentence]]) -> list[Prediction]:
            return [p for piece in pieces for p in self._infer(piece, with_disagreement)]

        words = count_tokens(sentences)
        precision: AbstractContextManager[object] = nullcontext()
        if rough and words >= _LEAST_ROUGH_WORDS:
            spread = [s for s in sentences if s.tokens][:: words // _SAMPLE_WORDS]
            precision = self.encoder.roughly(first_tokens(spread, _SAMPLE_WORDS))
        with precision, (progress or Progress()).bar("reading", words, "word") as advance:
            for members in self._reading_batches(sentences):
                batch = [sentences[n] for n in members]
                for n, prediction in zip(members, self._splitter.run(batch, infer), strict=True):
                    predictions[n] = prediction
                advance(count_tokens(batch))
        return predictions

    def score(self, gold: Sequence[Sentence], progress: Progress | None = None) -> float:
        """The task's headline score on gold sentences, from 0 to 100."""
        predictions = self.predict([sentence.unlabelled() for sentence in gold], progress)
        return float(self.task.score(gold, [p.sentence for p in predictions])["score"])

    def _reading_batches(self, sentences: Sequence[Sentence]) -> Iterator[list[int]]:
        """The numbers of the sentences that have words, in batches of like length."""
        with_words = [n for n, sentence in enumerate(sentences) if sentence.tokens]
        by_length = sorted(with_words, key=lambda n: len(sentences[n].tokens))
        device = self.encoder.device.type
        for members in token_batches(by_length, _READING_WORDS[device], sentences.__getitem__):
            if device == "cpu" or not self._is_quadratic:
                yield members
                continue
            for rows in similar_lengths([sentences[n] for n in members], on_gpu=True):
                yield [members[row] for row in rows]

    def _infer(self, batch: Sequence[Sentence], with_disagreement: bool) -> list[Prediction]:
        """Predicts stage by stage, each on the sentences as the one before completed them."""
        found, inputs = {}, []
        for group, (rows, decoded, words) in enumerate(self._groups(batch)):
            by_stage = []
            for stage in self.task.stages:
                allowed, parts = self._allowed(stage, decoded)
                inputs.append(_StageInput(group, stage, decoded, allowed, parts))
                informed = self._structure(stage, words, decoded).given(allowed)
                decoded, likeliest = _complete(stage, decoded, informed, parts)
                by_stage.append(likeliest)
            for row, completed, *own in zip(rows, decoded, *by_stage, strict=True):
                named = {stage.name: x for stage, x in zip(self.task.stages, own, strict=True)}
                kept = {name: x.values for name, x in named.items() if x.values is not None}
                found[row] = Prediction(completed, {n: x.marginals for n, x in named.items()}, kept)
        if not with_disagreement:
            return [found[row] for row in range(len(batch))]
        return [replace(found[n], uncertainty=u) for n, u in enumerate(self._bald(batch, inputs))]

    def _bald(
        self, batch: Sequence[Sentence], inputs: Sequence[_StageInput]
    ) -> list[dict[str, PerPart]]:
        """BALD, by sentence and stage. All passes get the same inputs, and so the same pairs."""
        tallies = [(given, Disagreement()) for given in inputs]
        try:
            self.train()
            with seeded(self.settings.seed, self.encoder.device):
                for _ in range(DROPOUT_PASSES):
                    groups = list(self._groups(batch))
                    for (group, stage, decoded, allowed, _parts), tally in tallies:
                        structure = self._structure(stage, groups[group].words, decoded)
                        tally.add(structure.given(allowed).marginals())
        finally:
            self.eval()
        found: list[dict[str, PerPart]] = [{} for _ in batch]
        for (group, stage, *_, parts), tally in tallies:
            for row, values, count in zip(groups[group].rows, tally.by_part(), parts, strict=True):
                found[row][stage.name] = values[:count]
        return found

    def _groups(self, batch: Sequence[Sentence]) -> Iterator[_Group]:
        words = self.encoder(batch)
        if not self._is_quadratic:
            yield _Group(list(range(len(batch))), list(batch), words)
            return
        for rows in similar_lengths(batch, on_gpu=words[0].device.type != "cpu"):
            sentences = [batch[row] for row in rows]
            longest, chosen = len(sentences[0].tokens), upload(rows, words[0].device)
            yield _Group(rows, sentences, [level[chosen, :longest] for level in words])

    def _structure(self, stage: Stage, words: _Vectors, decoded: Sequence[Sentence]) -> Structure:
        structure: Structure = self.heads[stage.name](words[stage.level], decoded)
        return structure

    def _allowed(self, stage: Stage, batch: Sequence[Sentence]) -> tuple[Tensor, list[int]]:
        """The constraints, padded, and each sentence's number of parts."""
        each = [stage.allowed(sentence, sentence) for sentence in batch]
        padded = np.ones((len(batch), *np.max([a.shape for a in each], axis=0)), dtype=bool)
        for row, allowed in enumerate(each):
            padded[row, : allowed.shape[0], : allowed.shape[1]] = allowed
        return upload(padded, self.encoder.device), [len(a) for a in each]


def _complete(
    stage: Stage, decoded: Sequence[Sentence], informed: Structure, parts: Sequence[int]
) -> tuple[list[Sentence], list[_Likeliest]]:
    """Each sentence with the stage's best values filled in, and its marginals."""
    marginals, best = informed.marginals(), informed.argmax().unsqueeze(2)
    width = min(marginals.shape[2], stage.kept_values or marginals.shape[2])
    is_cut = width < marginals.shape[2]
    columns = [*(marginals.topk(width) if is_cut else [marginals]), best]
    # As one tensor, so that a GPU is waited for once.
    table = torch.cat([column.double() for column in columns], 2).cpu().numpy()
    numbers = table[:, :, width:].astype(np.intp)
    completed, likeliest = [], []
    for row, count in enumerate(parts):
        own, values = table[row, :count, :width].copy(), numbers[row, :count]
        completed.append(stage.fill(decoded[row], values[:, -1].tolist(), own))
        likeliest.append(_Likeliest(own, values[:, :-1].copy() if is_cut else None))
    return completed, likeliest
