"""The encoder as the heads see it: one vector a word, from one of its sub-words."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._encoders.devices import has_fast_bfloat16, has_only_float16
from ls_partial_al._encoders.int8 import has_int8, in_int8
from ls_partial_al._encoders.packing import Layout, lay_out
from ls_partial_al._encoders.pieces import pieces_of
from ls_partial_al._encoders.pretrained import HEADLESS, load_transformer, quietly
from ls_partial_al._encoders.private_layers import layers_of, run_both
from ls_partial_al._encoders.unpadded import MODEL_TYPES, read_unpadded
from ls_partial_al._encoders.windows import cut_windows
from ls_partial_al._tensors import Padding, upload

# Between its vectors and float32's, as a share of their length. Some encoders overflow it.
_LARGEST_FLOAT16_GAP = 0.02


class Route(NamedTuple):
    """How sub-words go through the transformer. Every encoder takes `padded`, the plain path."""

    name: Literal["padded", "packed", "unpadded"] = "padded"
    first_position: int = 0


class Arranged(NamedTuple):
    """Sentences as the transformer takes them."""

    layout: Layout
    # [word]: each one's sub-word, counted through the sequences end to end.
    wanted: Tensor
    padding: Padding

    def to(self, device: torch.device) -> "Arranged":
        """The same on a device."""
        layout = Layout(*(upload(tensor, device) for tensor in self.layout))
        padding = self.padding._replace(places=upload(self.padding.places, device))
        return Arranged(layout, upload(self.wanted, device), padding)


class WordEncoder(nn.Module):
    """A pretrained transformer that gives each word of a sentence of any length a vector."""

    @quietly()
    def __init__(self, name: str, settings: TrainingSettings, two_levels: bool = False) -> None:
        """With `two_levels`, the layers above `settings.shared_layers` get a second copy."""
        super().__init__()
        self._pieces = pieces = pieces_of(name)
        self.tokenizer = pieces.tokenizer
        self.transformer = load_transformer(name, settings.layers).eval()
        top = layers_of(self.transformer)[settings.shared_layers :] if two_levels else []
        self.private = nn.ModuleList(deepcopy(top))
        self._mixed_precision = settings.mixed_precision
        self._float16_device: torch.device | None = None
        # RoBERTa spends two of its positions on padding.
        positions = getattr(self.transformer.config, "max_position_embeddings", 0) - 2
        window = min(settings.window, positions) if positions > 0 else settings.window
        self.window: int = min(window, self.tokenizer.model_max_length)
        self._room: int = self.window - len(pieces.opening) - len(pieces.closing)
        self._in_context = settings.sub_words == "in-context"
        samples = pieces.by_word(["abcabcabc", "de", "f"])
        self._sample = [pieces.wrap([run[:1] for run in runs]) for runs in samples]
        with torch.no_grad():
            expected = self._probe(Route())
            self.width: int = expected.shape[-1]
            self.route = self._fastest_route(expected)

    @property
    def device(self) -> torch.device:
        """The device that the weights are on."""
        return next(self.parameters()).device

    @property
    def precision(self) -> torch.dtype:
        """The type that the layers compute in."""
        if self._mixed_precision and has_fast_bfloat16(self.device):
            return torch.bfloat16
        return torch.float16 if self.device == self._float16_device else torch.float32

    def forward(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        """Encodes the words, for each of the two levels: [sentence, word, width], 0 on padding."""
        return self.read(self.arrange(sentences).to(self.device))

    @quietly()
    def arrange(self, sentences: Sequence[Sentence], width: int = 0) -> Arranged:
        """The CPU's share of `forward`: sub-words in rows at least `width` wide."""
        sequences: list[list[int]] = []
        wanted: list[int] = []
        offset = 0
        for runs, places in self._pieces.split(sentences, self._in_context, self._room):
            run_starts: list[int] = []
            for reads, owns in cut_windows(list(map(len, runs)), self._room):
                read = runs[reads.start : reads.stop]
                starts = [*accumulate(map(len, read), initial=offset + len(self._pieces.opening))]
                run_starts += starts[owns.start - reads.start : owns.stop - reads.start]
                sequences.append(self._pieces.wrap(read))
                offset += len(sequences[-1])
            wanted += [run_starts[run] + place for run, place in places]
        layout = lay_out(sequences, self.route.name != "padded", width)
        padding = Padding.of([len(sentence.tokens) for sentence in sentences], layout.ids.device)
        return Arranged(layout, torch.tensor(wanted), padding)

    @quietly()
    def read(self, arranged: Arranged) -> tuple[Tensor, Tensor]:
        """The device's share of `forward`."""
        with self._computing_in(self.precision):
            levels = self._read(self.route, arranged.layout, arranged.wanted)
        padded = [arranged.padding.add(vectors.float()) for vectors in levels]
        return padded[0], padded[-1]

    def roughly(self, sample: Sequence[Sentence]) -> AbstractContextManager[object]:
        """A block in which text like the sample is read in int8, if that is the quickest way."""
        is_plain = self.device.type == "cpu" and self.precision == torch.float32
        if not (
            self._mixed_precision and is_plain and self.route.name == "unpadded" and has_int8()
        ):
            return nullcontext()
        return in_int8([*layers_of(self.transformer), *self.private], lambda: self(sample))

    def rules(self) -> dict[str, object]:
        """What another program needs, besides the tokenizer, to read as `arrange` does."""
        own = {"in_context": self._in_context, "sub_words_a_window": self._room}
        return self._pieces.rules(self._room) | own

    def reads_as(self, other: "WordEncoder") -> bool:
        """Whether it can `read` what the other has arranged."""
        ours, theirs = ((e.route, e.window, e._sample, e._in_context) for e in (self, other))
        return ours == theirs

    @quietly()
    @torch.no_grad()
    def try_float16(self) -> None:
        """On a card that has float16 but no bfloat16, takes that if this encoder bears it."""
        if self._mixed_precision and has_only_float16(self.device):
            exact = self._probe(self.route)
            with self._computing_in(torch.float16):
                gap = (self._probe(self.route) - exact).norm() / exact.norm()
            self._float16_device = self.device if gap < _LARGEST_FLOAT16_GAP else None

    @quietly()
    def save(self, folder: Path) -> None:
        """Writes the transformer and its tokenizer in Hugging Face's form, marked as headless."""
        self.transformer.save_pretrained(folder, variant=HEADLESS)
        self.tokenizer.save_pretrained(folder)

    def _computing_in(self, dtype: torch.dtype) -> AbstractContextManager[object]:
        is_mixed = dtype != torch.float32
        # No cache of cast weights, which a CUDA graph would take for constants.
        return torch.autocast(self.device.type, dtype if is_mixed else None, is_mixed, False)

    def _read(self, route: Route, layout: Layout, wanted: Tensor) -> list[Tensor]:
        """[wanted, width] for each level."""
        if route.name == "unpadded":
            private = list(self.private)
            return read_unpadded(self.transformer, private, layout, route.first_position, wanted)
        inputs = self._inputs(route, layout)

        def read() -> Tensor:
            states: Tensor = self.transformer(**inputs).last_hidden_state
            return states.flatten(0, 1)[layout.cells[wanted]]

        return run_both(self.transformer, self.private, read) if self.private else [read()]

    def _inputs(self, route: Route, layout: Layout) -> dict[str, Tensor]:
        ids = layout.in_rows(layout.ids, self._pieces.pad_id)
        if route.name == "padded":
            return {"input_ids": ids, "attention_mask": (layout.owners >= 0).long()}
        return {
            "input_ids": ids,
            "attention_mask": layout.blindness(torch.float32),
            "position_ids": layout.in_rows(layout.positions, 0) + route.first_position,
        }

    def _probe(self, route: Route) -> Tensor:
        """The vectors of all sub-words of a few short sequences."""
        layout = Layout(*(t.to(self.device) for t in lay_out(self._sample, route.name != "padded")))
        return self._read(route, layout, torch.arange(len(layout.ids), device=self.device))[0]

    def _fastest_route(self, expected: Tensor) -> Route:
        """The fastest route that gives, on a probe, what the plain path gives."""
        config = self.transformer.config
        # Our mask would override a local one, which a short probe cannot reveal.
        local = ("local_attention", "sliding_window", "attention_window", "block_size")
        if any(getattr(config, name, None) for name in local):
            return Route()
        firsts = 0, self._pieces.pad_id + 1
        routes = [Route("unpadded", first) for first in firsts if config.model_type in MODEL_TYPES]
        for route in (*routes, *(Route("packed", first) for first in firsts)):
            try:
                if torch.allclose(self._probe(route), expected, atol=1e-4):
                    return route
            except Exception:  # each architecture refuses these inputs in its own way
                continue
        return Route()
