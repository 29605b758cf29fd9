"""The encoder as the heads see it: one vector a word, from its first sub-word."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ls_partial_al._encoders.devices import has_fast_bfloat16
from ls_partial_al._encoders.packing import Rows, packed_rows, padded_rows
from ls_partial_al._encoders.pretrained import load_tokenizer, load_transformer
from ls_partial_al._encoders.private_layers import PrivateLayers
from ls_partial_al._encoders.windows import cut_windows

# The tail of a URL or a hash tells nothing, and would crowd its neighbours out of the window.
_MAX_PIECES_A_WORD = 24


class WordEncoder(nn.Module):
    def __init__(
        self,
        name: str,
        layers: int,
        window: int,
        mixed_precision: bool,
        shared_layers: int | None = None,
    ) -> None:
        """Above `shared_layers` there is a second stack of layers, for the second level."""
        super().__init__()
        self.tokenizer = load_tokenizer(name)
        self.transformer = load_transformer(name, layers).eval()
        self.private = PrivateLayers()
        if shared_layers is not None:
            self.private = PrivateLayers.above(self.transformer, shared_layers)
        self._mixed_precision = mixed_precision
        self._pieces: dict[str, list[int]] = {}
        self._pad_id: int = self.tokenizer.pad_token_id or 0
        self._opening, self._closing = self._special_pieces()
        # RoBERTa spends two of its positions on padding.
        positions = getattr(self.transformer.config, "max_position_embeddings", 0) - 2
        window = min(
            window, self.tokenizer.model_max_length, positions if positions > 0 else window
        )
        self._room: int = window - len(self._opening) - len(self._closing)
        with torch.no_grad():
            probe = [self._wrap(self._split(words)) for words in (["a", "b", "c"], ["d", "e"])]
            expected = self._read(padded_rows(probe, self._pad_id), probe)
            self.width: int = expected.shape[-1]
            self._first_position = self._find_first_position(probe, expected)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """For each of the two levels: [sentence, word, width], 0 on padding."""
        sequences: list[list[int]] = []
        first_pieces: list[int] = []
        offset = 0
        for words in sentences:
            pieces = self._split(words)
            for window in cut_windows([len(word) for word in pieces], self._room):
                at = offset + len(self._opening)
                for word in window.reads:
                    if word in window.owns:
                        first_pieces.append(at)
                    at += len(pieces[word])
                sequences.append(self._wrap(pieces[window.reads.start : window.reads.stop]))
                offset += len(sequences[-1])

        if self._first_position is None:
            rows = padded_rows(sequences, self._pad_id)
        else:
            rows = packed_rows(sequences, self._pad_id, self._first_position)
        in_bfloat16 = self._mixed_precision and has_fast_bfloat16(self.device)

        def read() -> Tensor:
            with torch.autocast(self.device.type, torch.bfloat16, enabled=in_bfloat16):
                vectors = self._read(rows, sequences)[first_pieces].float()
            return pad_sequence(list(vectors.split([len(s) for s in sentences])), batch_first=True)

        levels = self.private.both(self.transformer, read) if self.private else [read()]
        return levels[0], levels[-1]

    def freeze_embeddings(self) -> None:
        self.transformer.get_input_embeddings().requires_grad_(False)

    def save(self, folder: Path) -> None:
        self.transformer.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _read(self, rows: Rows, sequences: Sequence[Sequence[int]]) -> Tensor:
        """[sub-word, width], the sequences end to end."""
        inputs = {name: tensor.to(self.device) for name, tensor in rows.inputs.items()}
        states: Tensor = self.transformer(**inputs).last_hidden_state.flatten(0, 1)
        spans = zip(rows.starts, sequences, strict=True)
        return states[[at for start, ids in spans for at in range(start, start + len(ids))]]

    def _split(self, words: Sequence[str]) -> list[list[int]]:
        if new := list({word for word in words if word not in self._pieces}):
            encoded = self.tokenizer(
                [[word] for word in new],
                is_split_into_words=True,
                add_special_tokens=False,
                split_special_tokens=True,
            )["input_ids"]
            # Some tokenizers drop a word whole, such as a lone zero-width space.
            nothing = [self.tokenizer.unk_token_id or 0]
            for word, ids in zip(new, encoded, strict=True):
                self._pieces[word] = ids[: min(_MAX_PIECES_A_WORD, self._room)] or nothing
        return [self._pieces[word] for word in words]

    def _wrap(self, pieces: Sequence[Sequence[int]]) -> list[int]:
        return [*self._opening, *(piece for word in pieces for piece in word), *self._closing]

    def _special_pieces(self) -> tuple[list[int], list[int]]:
        encoded = self.tokenizer("a", return_special_tokens_mask=True)
        ids = encoded["input_ids"]
        plain = [n for n, special in enumerate(encoded["special_tokens_mask"]) if not special]
        return ids[: plain[0]], ids[plain[-1] + 1 :]

    def _find_first_position(self, probe: list[list[int]], expected: Tensor) -> int | None:
        """The position id under which packing provably changes nothing, if there is one."""
        config = self.transformer.config
        # Our mask would override a local one, which a short probe cannot reveal.
        local = ("local_attention", "sliding_window", "attention_window", "block_size")
        if any(getattr(config, name, None) for name in local):
            return None
        for first in (0, self._pad_id + 1):
            try:
                packed = self._read(packed_rows(probe, self._pad_id, first), probe)
            except Exception:  # each architecture refuses these inputs in its own way
                continue
            if torch.allclose(packed, expected, atol=1e-4):
                return first
        return None
