"""Token classification as transformers offers it."""

import copy
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

import torch
import transformers

from benchmarks.speed.clock import seconds
from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import Task

_IGNORED = -100


class _CountingTrainer(transformers.Trainer):
    words = 0

    def compute_loss(self, model: Any, inputs: Any, *more: Any, **options: Any) -> Any:
        self.words += (inputs["labels"] != _IGNORED).sum()
        return super().compute_loss(model, inputs, *more, **options)


class Baseline:
    def __init__(self, task: Task, settings: TrainingSettings, gold: Sequence[Sentence]) -> None:
        self._on_cpu = settings.device == "cpu"
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(
            settings.encoder, add_prefix_space=True
        )
        tags = [task.stages[0].allowed(sentence, sentence) for sentence in gold]
        cut: dict[str, Any] = {"num_hidden_layers": settings.layers} if settings.layers else {}
        self._model = transformers.AutoModelForTokenClassification.from_pretrained(
            settings.encoder,
            id2label=dict(
                enumerate(["O", *(f"{p}-{x}" for x in task.schema.labels for p in "BI")])
            ),
            **cut,
        )
        self._examples = [
            self._example(sentence, allowed.argmax(1).tolist())
            for sentence, allowed in zip(gold, tags, strict=True)
        ]

    def training_speed(self, steps: int, **arguments: Any) -> float:
        """Words a second. Tokenising, logging and saving are left off the clock."""
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            quiet: dict[str, Any] = {"save_strategy": "no", "disable_tqdm": True}
            trainer = _CountingTrainer(
                self._model,
                transformers.TrainingArguments(
                    folder, max_steps=steps, use_cpu=self._on_cpu, **quiet, **arguments
                ),
                transformers.DataCollatorForTokenClassification(self._tokenizer),
                self._examples,
            )
            spent = seconds(trainer.train)
        self._model = trainer.accelerator.unwrap_model(self._model, keep_fp32_wrapper=False)
        return float(trainer.words / spent)

    def reader(self, dtype: torch.dtype) -> Callable[[Sequence[Sentence]], object]:
        pipeline = transformers.pipeline(
            "token-classification",
            copy.deepcopy(self._model).to(dtype).eval(),
            tokenizer=self._tokenizer,
            batch_size=32,
            device=self._model.device,
        )
        return lambda sentences: pipeline([sentence.text for sentence in sentences])

    def _example(self, sentence: Sentence, tags: Sequence[int]) -> dict[str, Any]:
        encoded = self._tokenizer(sentence.words, is_split_into_words=True, truncation=True)
        words = encoded.word_ids()
        labels = [
            _IGNORED if word is None or word == before else tags[word]
            for before, word in zip([None, *words], words, strict=False)
        ]
        return {**encoded, "labels": labels}
