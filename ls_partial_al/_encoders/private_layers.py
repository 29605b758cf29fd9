"""A second copy of an encoder's top layers, over bottom layers that are computed once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from torch import nn

_Output = TypeVar("_Output")


def layers_of(transformer: Any) -> list[nn.Module]:
    """None are found in an encoder that repeats one layer, as ALBERT does."""
    count = getattr(transformer.config, "num_hidden_layers", 0)
    stacks = (m for m in transformer.modules() if isinstance(m, nn.ModuleList) and len(m) == count)
    return list(next(stacks, ()))


class PrivateLayers(nn.ModuleList):
    def both(self, transformer: Any, run: Callable[[], _Output]) -> list[_Output]:
        """What `run` gives with the transformer's own top layers, and with these.

        Each architecture calls its layers in its own way, so the second pass is the transformer's
        own too: its shared layers repeat their first output, and its top ones defer to ours.
        """
        layers = layers_of(transformer)
        shared = layers[: len(layers) - len(self)]
        outputs: list[Any] = []
        with ExitStack() as hooks:
            for layer in shared:
                hooks.enter_context(layer.register_forward_hook(lambda *a: outputs.append(a[2])))
            first = run()
        repeats = [lambda *_, output=output, **__: output for output in outputs]
        with _standing_in(layers, [*repeats, *self]):
            return [first, run()]


@contextmanager
def _standing_in(layers: Sequence[nn.Module], others: Sequence[Any]) -> Iterator[None]:
    for layer, other in zip(layers, others, strict=True):
        vars(layer)["forward"] = other
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["forward"]
