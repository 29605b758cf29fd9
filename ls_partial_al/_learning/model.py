"""An encoder with a head for each stage of a task."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ls_partial_al._encoders.devices import find_device
from ls_partial_al._encoders.words import WordEncoder
from ls_partial_al._learning.losses import distillation, marginal_nll
from ls_partial_al._process import release_freed_memory
from ls_partial_al._progress import Progress
from ls_partial_al._records.sentence import Sentence, count_tokens, token_batches
from ls_partial_al._settings import TrainingSettings
from ls_partial_al._structures.base import Structure
from ls_partial_al._tasks.base import Marginals, Prediction, Stage, Task


@dataclass(frozen=True)
class _Inference:
    """One stage's work on a batch."""

    frames: Sequence[Sentence]
    structure: Structure
    allowed: Tensor
    marginals: list[Marginals]
    completed: list[Sentence]


class Model(nn.Module):
    def __init__(self, task: Task, settings: TrainingSettings) -> None:
        super().__init__()
        self.task, self.settings = task, settings
        # An earlier model may linger in a reference cycle, and there is no room for both.
        gc.collect()
        release_freed_memory()
        torch.manual_seed(settings.seed)
        self.encoder = WordEncoder(
            settings.encoder,
            settings.layers,
            settings.window,
            settings.mixed_precision,
            settings.shared_layers if any(stage.level for stage in task.stages) else None,
        )
        if settings.freeze_embeddings:
            self.encoder.freeze_embeddings()
        self.heads = nn.ModuleDict({s.name: s.head(self.encoder.width) for s in task.stages})
        self.to(find_device(settings.device))

    def likelihood_loss(self, batch: Sequence[Sentence]) -> Tensor:
        words = self.encoder([sentence.words for sentence in batch])
        losses = [
            marginal_nll(self._structure(stage, words, batch), self._allowed(stage, batch)[0])
            for stage in self.task.stages
        ]
        return torch.stack(losses).sum() / count_tokens(batch)

    def distillation_loss(self, batch: Sequence[Sentence], teacher: "Model") -> Tensor:
        with torch.no_grad():
            lessons = list(teacher.eval()._infer(batch))
        words = self.encoder([sentence.words for sentence in batch])
        losses = [
            distillation(self._structure(stage, words, by.frames), by.structure, by.allowed)
            for stage, by in zip(self.task.stages, lessons, strict=True)
        ]
        return torch.stack(losses).sum() / count_tokens(batch)

    @torch.no_grad()
    def predict(
        self, sentences: Sequence[Sentence], progress: Progress | None = None
    ) -> list[Prediction]:
        """Complete each sentence. The labels that it has are constraints."""
        self.eval()
        names = [stage.name for stage in self.task.stages]
        with_words = [n for n, sentence in enumerate(sentences) if sentence.tokens]
        by_length = sorted(with_words, key=lambda n: len(sentences[n].tokens))
        batch_words = 8000 if self.encoder.device.type == "cuda" else 600
        no_parts = dict.fromkeys(names, np.empty((0, 1)))
        predictions = [Prediction(sentence, no_parts) for sentence in sentences]
        with (progress or Progress()).bar("reading", count_tokens(sentences), "word") as advance:
            for members in token_batches(by_length, batch_words, sentences.__getitem__):
                batch = [sentences[n] for n in members]
                stages = list(self._infer(batch))
                for row, n in enumerate(members):
                    marginals = [stage.marginals[row] for stage in stages]
                    predictions[n] = self._prediction(stages[-1].completed[row], marginals)
                advance(count_tokens(batch))
        return predictions

    def score(self, gold: Sequence[Sentence], progress: Progress | None = None) -> float:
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

    def _infer(self, batch: Sequence[Sentence]) -> Iterator[_Inference]:
        """Stage by stage, each on the sentences as the one before completed them."""
        words = self.encoder([sentence.words for sentence in batch])
        for stage in self.task.stages:
            structure = self._structure(stage, words, batch)
            allowed, parts = self._allowed(stage, batch)
            informed = structure.given(allowed)
            padded, best = informed.marginals().cpu().numpy(), informed.argmax().tolist()
            marginals = [padded[row, :count].copy() for row, count in enumerate(parts)]
            completed = [
                stage.fill(batch[row], best[row][:count], marginals[row])
                for row, count in enumerate(parts)
            ]
            yield _Inference(batch, structure, allowed, marginals, completed)
            batch = completed

    def _structure(
        self, stage: Stage, words: Sequence[Tensor], frames: Sequence[Sentence]
    ) -> Structure:
        structure: Structure = self.heads[stage.name](words[stage.level], frames)
        return structure

    def _allowed(self, stage: Stage, batch: Sequence[Sentence]) -> tuple[Tensor, list[int]]:
        """The constraints, padded, and each sentence's number of parts."""
        each = [stage.allowed(sentence, sentence) for sentence in batch]
        padded = np.ones((len(batch), *np.max([a.shape for a in each], axis=0)), dtype=bool)
        for row, allowed in enumerate(each):
            padded[row, : allowed.shape[0], : allowed.shape[1]] = allowed
        return torch.from_numpy(padded).to(self.encoder.device), [len(a) for a in each]
