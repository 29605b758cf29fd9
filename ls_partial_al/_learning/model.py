"""An encoder with a head for each stage of a task."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence, count_tokens, token_batches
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

# The words read at once: enough to keep the device busy.
_READING_WORDS = {"cpu": 1200, "cuda": 8000}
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
    ) -> list[Prediction]:
        """Complete each sentence. The labels that it has are constraints."""
        self.eval()
        with_words = [n for n, sentence in enumerate(sentences) if sentence.tokens]
        by_length = sorted(with_words, key=lambda n: len(sentences[n].tokens))
        batch_words = _READING_WORDS[self.encoder.device.type]
        no_parts = {stage.name: np.empty((0, 1)) for stage in self.task.stages}
        predictions = [Prediction(sentence, no_parts) for sentence in sentences]

        def infer(pieces: list[list[Sentence]]) -> list[Prediction]:
            return [p for piece in pieces for p in self._infer(piece, with_disagreement)]

        with (progress or Progress()).bar("reading", count_tokens(sentences), "word") as advance:
            for members in token_batches(by_length, batch_words, sentences.__getitem__):
                batch = [sentences[n] for n in members]
                for n, prediction in zip(members, self._splitter.run(batch, infer), strict=True):
                    predictions[n] = prediction
                advance(count_tokens(batch))
        return predictions

    def score(self, gold: Sequence[Sentence], progress: Progress | None = None) -> float:
        """The task's headline score on gold sentences, from 0 to 100."""
        predictions = self.predict([sentence.unlabelled() for sentence in gold], progress)
        return float(self.task.score(gold, [p.sentence for p in predictions])["score"])

    def _prediction(self, completed: Sentence, by_stage: Sequence[Marginals]) -> Prediction:
        marginals, kept = {}, {}
        for stage, full in zip(self.task.stages, by_stage, strict=True):
            if (count := stage.kept_values) and count < full.shape[1]:
                kept[stage.name] = np.argpartition(-full, count, axis=1)[:, :count].copy()
                full = np.take_along_axis(full, kept[stage.name], 1)
            marginals[stage.name] = full
        return Prediction(completed, marginals, kept)

    def _infer(self, batch: Sequence[Sentence], with_disagreement: bool) -> list[Prediction]:
        """Predicts stage by stage, each on the sentences as the one before completed them."""
        found, inputs = {}, []
        for group, (rows, decoded, words) in enumerate(self._groups(batch)):
            by_stage = []
            for stage in self.task.stages:
                allowed, parts = self._allowed(stage, decoded)
                inputs.append(_StageInput(group, stage, decoded, allowed, parts))
                informed = self._structure(stage, words, decoded).given(allowed)
                decoded, marginals = _complete(stage, decoded, informed, parts)
                by_stage.append(marginals)
            for row, completed, *own in zip(rows, decoded, *by_stage, strict=True):
                found[row] = self._prediction(completed, own)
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
        words = self.encoder([sentence.words for sentence in batch])
        # To a GPU, more calls cost more than the padding does.
        if self.encoder.device.type != "cpu" or not any(s.is_quadratic for s in self.task.stages):
            yield _Group(list(range(len(batch))), list(batch), words)
            return
        for rows in similar_lengths(batch):
            sentences = [batch[row] for row in rows]
            longest = len(sentences[0].tokens)
            yield _Group(rows, sentences, [level[rows, :longest] for level in words])

    def _structure(self, stage: Stage, words: _Vectors, decoded: Sequence[Sentence]) -> Structure:
        structure: Structure = self.heads[stage.name](words[stage.level], decoded)
        return structure

    def _allowed(self, stage: Stage, batch: Sequence[Sentence]) -> tuple[Tensor, list[int]]:
        """The constraints, padded, and each sentence's number of parts."""
        each = [stage.allowed(sentence, sentence) for sentence in batch]
        padded = np.ones((len(batch), *np.max([a.shape for a in each], axis=0)), dtype=bool)
        for row, allowed in enumerate(each):
            padded[row, : allowed.shape[0], : allowed.shape[1]] = allowed
        return torch.from_numpy(padded).to(self.encoder.device), [len(a) for a in each]


def _complete(
    stage: Stage, decoded: Sequence[Sentence], informed: Structure, parts: Sequence[int]
) -> tuple[list[Sentence], list[Marginals]]:
    padded, best = informed.marginals().cpu().numpy(), informed.argmax().tolist()
    marginals = [padded[row, :count].copy() for row, count in enumerate(parts)]
    completed = [
        stage.fill(decoded[row], best[row][:count], marginals[row])
        for row, count in enumerate(parts)
    ]
    return completed, marginals
