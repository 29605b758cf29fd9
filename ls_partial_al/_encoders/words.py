"""The encoder as the heads see it: one vector a word, from its first sub-word."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._encoders.devices import has_fast_bfloat16
from ls_partial_al._encoders.packing import Layout, lay_out
from ls_partial_al._encoders.pieces import pieces_of
from ls_partial_al._encoders.pretrained import load_transformer, quietly
from ls_partial_al._encoders.private_layers import layers_of, run_both
from ls_partial_al._encoders.unpadded import MODEL_TYPES, read_unpadded
from ls_partial_al._encoders.windows import cut_windows


class Route(NamedTuple):
    """How sub-words go through the transformer. Every encoder takes `padded`, the plain path."""

    name: Literal["padded", "packed", "unpadded"] = "padded"
    first_position: int = 0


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
        # RoBERTa spends two of its positions on padding.
        positions = getattr(self.transformer.config, "max_position_embeddings", 0) - 2
        window = min(settings.window, positions) if positions > 0 else settings.window
        window = min(window, self.tokenizer.model_max_length)
        self._room: int = window - len(pieces.opening) - len(pieces.closing)
        with torch.no_grad():
            probe = list(map(pieces.wrap, pieces.split(["abcabcabc", "de", "f"], 1)))
            expected = self._probe(Route(), probe)
            self.width: int = expected.shape[-1]
            self.route = self._fastest_route(probe, expected)

    @property
    def device(self) -> torch.device:
        """The device that the weights are on."""
        return next(self.parameters()).device

    @quietly()
    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Encodes the words, for each of the two levels: [sentence, word, width], 0 on padding."""
        sequences: list[list[int]] = []
        first_pieces: list[int] = []
        offset = 0
        for pieces in self._pieces.split(sentences, self._room):
            for reads, owns in cut_windows([len(word) for word in pieces], self._room):
                read = pieces[reads.start : reads.stop]
                starts = [*accumulate(map(len, read), initial=offset + len(self._pieces.opening))]
                first_pieces += starts[owns.start - reads.start : owns.stop - reads.start]
                sequences.append(self._pieces.wrap(read))
                offset += len(sequences[-1])

        in_bfloat16 = self._mixed_precision and has_fast_bfloat16(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=in_bfloat16):
            levels = self._read(self.route, sequences, first_pieces)
        lengths = torch.tensor([len(words) for words in sentences])
        real = torch.arange(int(lengths.max())) < lengths.unsqueeze(1)
        places = real.flatten().nonzero().squeeze(1).to(self.device)
        blank = torch.zeros(real.numel(), self.width, device=self.device)
        padded = [blank.index_copy(0, places, v.float()).unflatten(0, real.shape) for v in levels]
        return padded[0], padded[-1]

    @quietly()
    def save(self, folder: Path) -> None:
        """Writes the transformer and its tokenizer in Hugging Face's form."""
        self.transformer.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _read(
        self, route: Route, sequences: Sequence[Sequence[int]], pieces: Sequence[int]
    ) -> list[Tensor]:
        """[piece, width] for each level. `pieces` count through the sequences end to end."""
        layout = lay_out(sequences, route.name != "padded", self.device)
        wanted = torch.tensor(pieces, device=self.device)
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

    def _probe(self, route: Route, sequences: list[list[int]]) -> Tensor:
        return self._read(route, sequences, range(sum(map(len, sequences))))[0]

    def _fastest_route(self, probe: list[list[int]], expected: Tensor) -> Route:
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
                if torch.allclose(self._probe(route, probe), expected, atol=1e-4):
                    return route
            except Exception:  # each architecture refuses these inputs in its own way
                continue
        return Route()
