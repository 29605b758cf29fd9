"""A model of flat entities as a folder for transformers' `pipeline` and the Hugging Face Hub."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from transformers.pipelines.token_classification import (
    AggregationStrategy,
    TokenClassificationPipeline,
)

from ls_partial_al._data.sentence import Sentence, Span, count_tokens, first_tokens
from ls_partial_al._encoders.devices import seeded
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._encoders.pretrained import quietly
from ls_partial_al._errors import log
from ls_partial_al._learning.model import Model
from ls_partial_al._progress import Progress
from ls_partial_al._shipping.cards import transformers_card
from ls_partial_al._shipping.tagger import copy_as_tagger, teach

# Of the text, a tenth is held out, up to this many words.
_HELD_OUT_WORDS = 3000
# The pipeline's ways to join sub-words that suit our tags. The first wins a tie.
_STRATEGIES = "first", "simple"


@quietly()
@gpu_errors_explained()
@seeded(0)
def write_transformers(
    model: Model, folder: Path, text: Sequence[Sentence], steps: int, progress: Progress
) -> None:
    """Writes a token classifier that has learnt the model's labels on `text`, which is shuffled."""
    tagger, tokenizer = copy_as_tagger(model, will_learn=bool(text))
    agreement = {}
    if text:
        held_out = first_tokens(text, min(_HELD_OUT_WORDS, count_tokens(text) // 10))
        learnt = first_tokens(text[len(held_out) :] or text, steps * model.settings.step_words)
        taught = [each.sentence for each in model.predict(learnt, progress, rough=True)]
        teach(tagger, tokenizer, model, taught, steps, progress)
        ours = [each.sentence for each in model.predict(held_out)]
        if any(sentence.spans for sentence in ours):
            by_strategy = tagged(tagger, tokenizer, ours)
            agreement = {s: model.task.score(ours, by_strategy[s])["score"] for s in _STRATEGIES}
    strategy = max(agreement, key=agreement.__getitem__, default=_STRATEGIES[0])
    if agreement:
        log.info(
            'With aggregation_strategy="%s" it agrees with the model to F1 %.1f, on %d held-out '
            "sentences.",
            *(strategy, agreement[strategy], len(held_out)),
        )
    tagger.save_pretrained(folder)
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    for how_we_loaded in ("is_local", "local_files_only"):
        tokenizer.init_kwargs.pop(how_we_loaded, None)
    tokenizer.save_pretrained(folder)
    card = transformers_card(model, strategy, agreement, has_learnt=bool(text))
    (folder / "README.md").write_text(card, encoding="utf-8")


class _EveryStrategy(TokenClassificationPipeline):
    """The stock pipeline, with one pass through the encoder for all the strategies."""

    def postprocess(self, all_outputs: Any, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        stock = super().postprocess
        return {name: stock(all_outputs, AggregationStrategy(name)) for name in _STRATEGIES}


def tagged(tagger: Any, tokenizer: Any, sentences: Sequence[Sentence]) -> dict[str, list[Sentence]]:
    """By aggregation strategy, the sentences with the spans that the pipeline finds."""
    stride = tokenizer.model_max_length // 4
    pipeline = _EveryStrategy(model=tagger, tokenizer=tokenizer, device=tagger.device)
    order = sorted(range(len(sentences)), key=lambda n: len(sentences[n].text))
    # It warns of every tokenizer that does not mark words as BERT's does.
    with warnings.catch_warnings(action="ignore"):
        results: Any = pipeline([sentences[n].text for n in order], batch_size=16, stride=stride)
    found = dict(zip(order, results, strict=True))
    return {
        strategy: [_with_spans(each, found[n][strategy]) for n, each in enumerate(sentences)]
        for strategy in _STRATEGIES
    }


def _with_spans(sentence: Sentence, entities: Sequence[Any]) -> Sentence:
    spans = (Span(each["start"], each["end"], each["entity_group"]) for each in entities)
    return replace(sentence.unlabelled(), spans=tuple(spans))
