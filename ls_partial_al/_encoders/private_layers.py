"""A second copy of an encoder's top layers, over bottom layers that are computed once."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from torch import Tensor, nn


def layers_of(transformer: Any) -> list[nn.Module]:
    """The transformer's layers, bottom first. None if it repeats one layer, as ALBERT does."""
    count = getattr(transformer.config, "num_hidden_layers", 0)
    stacks = (m for m in transformer.modules() if isinstance(m, nn.ModuleList) and len(m) == count)
    return list(next(stacks, ()))


def run_both(transformer: Any, private: nn.ModuleList, run: Callable[[], Tensor]) -> list[Tensor]:
    """What `run` gives with the transformer's own top layers, and with the `private` ones.

    Each architecture calls its layers in its own way, so the second pass is the transformer's
    own too: its shared layers repeat their first output, and its top ones defer to ours.
    """
    layers = layers_of(transformer)
    outputs: list[Any] = []
    with ExitStack() as hooks:
        for layer in layers[: len(layers) - len(private)]:
            hooks.enter_context(layer.register_forward_hook(lambda *a: outputs.append(a[2])))
        first = run()
    repeats = [lambda *_, output=output, **__: output for output in outputs]
    with ExitStack() as undo:
        for layer, stand_in in zip(layers, [*repeats, *private], strict=True):
            vars(layer)["forward"] = stand_in
            undo.callback(vars(layer).pop, "forward")
        return [first, run()]
