"""The README of an exported folder, which is also its card on the Hugging Face Hub."""

from collections.abc import Mapping
from pathlib import Path

from huggingface_hub import ModelCardData

from ls_partial_al._learning.model import Model
from ls_partial_al._version import __version__

_TITLES = {
    "ner": "Entity tagger",
    "parse": "Dependency parser",
    "relations": "Entity and relation extractor",
    "events": "Event extractor",
}
_PIPELINE = """\
```python
from transformers import pipeline

folder = "."  # this folder, or its name on the Hub
tag = pipeline("token-classification", folder, aggregation_strategy="{strategy}", stride={stride})
print(tag("Ada Lovelace left London"))
```

- `"first"` labels whole words. Unless the tokenizer is BERT's kind, the pipeline takes a word to be
  all that stands between two spaces, so put spaces around punctuation.
- `"simple"` labels sub-words, and so needs no such spaces, but may cut a word.
- `stride` makes it read a long text in windows. Without it, the text is cut short.
"""
_LEARNT = """
The model that this was exported from decodes with a CRF, which transformers lacks. This one was
trained to give its labels without.
"""
_NOT_LEARNT = """
**This export is worse than the model that it came from**, by several points of F1. That one decodes
with a CRF, which transformers lacks. Export it with `--text FILE` to make up for that. Until then,
do not use `"simple"`: only a word's first sub-word is trained.
"""
_EXAMPLE = """\
```sh
pip install numpy onnxruntime scipy tokenizers
echo "Ada Lovelace left London." | python example.py
```

```python
from example import Annotator

print(Annotator().annotate("Ada Lovelace left London."))
```

Give it one sentence at a time. Offsets count Unicode code points, and an end is exclusive. In a
tree, heads count words from 1, and 0 is the root.

| file | holds |
| --- | --- |
| `example.py` | all the steps around the graphs: words, sub-words, windows and decoding |
| `task.json` | the labels and rules that it goes by |
| `tokenizer.json` | the encoder's tokenizer |
"""


def transformers_card(
    model: Model, strategy: str, agreement: Mapping[str, float], has_learnt: bool
) -> str:
    """The README of a token classifier. `agreement` is each strategy's F1 against the model."""
    card = _opening(
        model,
        library_name="transformers",
        pipeline_tag="token-classification",
        inference={"parameters": {"aggregation_strategy": strategy}},
    )
    card += _PIPELINE.format(strategy=strategy, stride=model.encoder.window // 4)
    card += _LEARNT if has_learnt else _NOT_LEARNT
    if agreement:
        scores = " and ".join(f'{f1:.1f} with `"{name}"`' for name, f1 in agreement.items())
        card += f"On held-out text, its F1 against those labels is {scores}.\n"
    return card


def onnx_card(model: Model, graphs: Mapping[str, str]) -> str:
    """The README of an ONNX export. `graphs` says what each takes and gives."""
    rows = (f"| `{name}.onnx` | {summary} |\n" for name, summary in graphs.items())
    return _opening(model, library_name="onnx") + _EXAMPLE + "".join(rows)


def _opening(model: Model, **metadata: object) -> str:
    schema, settings = model.task.schema, model.settings
    # The Hub refuses a base model that it does not have, such as a folder.
    is_on_hub = settings.encoder.count("/") == 1 and not Path(settings.encoder).anchor
    is_on_hub = is_on_hub and not Path(settings.encoder).exists()
    data = ModelCardData(
        base_model=settings.encoder if is_on_hub else None,
        language=settings.language or None,
        tags=["ls-partial-al"],
        **metadata,  # type: ignore[arg-type]
    )
    labels = "\n".join(f"    {label}" for label in schema.all_labels)
    return (
        f"---\n{data.to_yaml()}\n---\n\n# {_TITLES[schema.task]}\n\n"
        f"Exported by ls-partial-al {__version__}.\n\n## Labels\n\n{labels}\n\n## Use\n\n"
    )
