"""A model of flat entities as a transformers model that needs no CRF.

Our tag scores are trained under the CRF, which rules out an I- that continues nothing, and only on
a word's first sub-word. So on their own they are points worse, and the copy is trained to give each
sub-word the tag that the CRF decodes.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import islice
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._encoders.private_layers import layers_of
from ls_partial_al._errors import UserError
from ls_partial_al._formats.tags import tags_from_spans
from ls_partial_al._learning.batches import endless_epochs, similar_lengths
from ls_partial_al._learning.model import Model
from ls_partial_al._progress import Progress
from ls_partial_al._tasks.spans.head import CRFHead

# Taken off the I- tags' scores, which the CRF lets run high. Chosen on CoNLL-2003's dev set.
_INSIDE_PENALTY = 1.5
_IGNORED = -100


def bio_tags(labels: Sequence[str]) -> list[str]:
    """The tags in the order of a `CRFHead`'s scores."""
    return ["O", *(f"{place}-{label}" for label in labels for place in "BI")]


@torch.no_grad()
def copy_as_tagger(model: Model, will_learn: bool) -> tuple[Any, Any]:
    """The model's weights in transformers' class for token classification, and its tokenizer."""
    config, head = deepcopy(model.encoder.transformer.config), model.heads["spans"]
    assert isinstance(head, CRFHead)
    if type(config) not in transformers.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING:
        cause = f"transformers has no token classification for a {config.model_type} encoder."
        raise UserError(cause, "Use --to onnx.")
    config.id2label = dict(enumerate(bio_tags(model.task.schema.labels)))
    config.label2id = {tag: n for n, tag in config.id2label.items()}
    tagger = transformers.AutoModelForTokenClassification.from_config(config)
    missing, _ = tagger.base_model.load_state_dict(model.encoder.transformer.state_dict(), False)
    assert not missing
    own, ours = _head_weights(tagger), head.emit[1].state_dict()
    if [weight.shape for weight in own] == [weight.shape for weight in ours.values()]:
        own[0].copy_(ours["weight"])
        own[1].copy_(ours["bias"])[2::2] -= _INSIDE_PENALTY
    elif not will_learn:
        cause = f"transformers gives a {config.model_type} encoder a head that has to be trained."
        raise UserError(cause, "Add --text FILE, or use --to onnx.")
    tokenizer = deepcopy(model.encoder.tokenizer)
    tokenizer.model_max_length = model.encoder.window
    return tagger.eval().to(model.encoder.device), tokenizer


@torch.enable_grad()
def teach(
    tagger: Any,
    tokenizer: Any,
    model: Model,
    labelled: Sequence[Sentence],
    steps: int,
    progress: Progress,
) -> None:
    """Trains the tagger's head and the upper half of its layers on what the model has labelled."""
    settings, layers, head = model.settings, layers_of(tagger.base_model), _head_weights(tagger)
    upper = list(nn.ModuleList(layers[len(layers) // 2 :] or [tagger.base_model]).parameters())
    tagger.requires_grad_(False)
    for weight in (*upper, *head):
        weight.requires_grad_()
    rate = settings.learning_rate
    optimizer = torch.optim.Adam(
        [{"params": upper, "lr": rate}, {"params": head, "lr": rate * settings.head_rate_factor}],
        betas=(0.9, 0.98),
        fused=True,
    )
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    device, is_mixed = model.encoder.device, model.encoder.precision == torch.bfloat16
    with progress.bar("distilling", steps, "step") as advance:
        for batch in islice(_batches(labelled, settings.step_words), steps):
            for rows in similar_lengths(batch, on_gpu=device.type != "cpu"):
                inputs, wanted = _examples(tokenizer, tagger.config, [batch[row] for row in rows])
                with torch.autocast(device.type, torch.bfloat16, is_mixed):
                    scores = tagger(**inputs.to(device)).logits.float()
                loss = nn.functional.cross_entropy(scores.mT, wanted.to(device), reduction="sum")
                (loss / count_tokens(batch)).backward()
            nn.utils.clip_grad_norm_([*upper, *head], 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            advance(1)


def _head_weights(tagger: Any) -> list[nn.Parameter]:
    below = set(tagger.base_model.parameters())
    return [weight for weight in tagger.parameters() if weight not in below]


def _batches(sentences: Sequence[Sentence], words: int) -> Iterator[list[Sentence]]:
    stream = endless_epochs(sentences, "tagger")
    while True:
        yield first_tokens(stream, words)


def _examples(tokenizer: Any, config: Any, sentences: Sequence[Sentence]) -> tuple[Any, Tensor]:
    """The texts as `pipeline` splits them, and their tags [sentence, sub-word]."""
    inputs = tokenizer(
        [sentence.text for sentence in sentences],
        padding=True,
        truncation=True,
        return_offsets_mapping=True,
        return_tensors="pt",
    )
    offsets = inputs.pop("offset_mapping").tolist()
    wanted = [
        [config.label2id.get(tag, _IGNORED) for tag in sub_word_tags(sentence, own)]
        for sentence, own in zip(sentences, offsets, strict=True)
    ]
    return inputs, torch.tensor(wanted)


def sub_word_tags(sentence: Sentence, offsets: Sequence[Sequence[int]]) -> Iterator[str | None]:
    """Each sub-word's tag: a word's own on its first, and I- on the rest. None outside words."""
    tags, previous = tags_from_spans(sentence, sentence.spans or ()), None
    for start, end in offsets:
        if start == end or not (words := sentence.tokens_in((start, end))):
            yield None
            continue
        tag = tags[words[0]]
        yield str(tag._replace(prefix="I") if tag.label and words[0] == previous else tag)
        previous = words[-1]
