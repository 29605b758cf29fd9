"""A training's state on disk, so that it resumes after a kill."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from ls_partial_al._errors import log

_FORMAT_VERSION = "1"
SECONDS_BETWEEN_SAVES = 60.0


@dataclass
class TrainingState:
    """How far a training has come, and the weights to use: the best on dev, or an average."""

    step: int = 0
    best_score: float = -1.0
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    # The last answer that updates have learnt.
    last_answer: int = 0


def trainable(model: nn.Module) -> dict[str, Tensor]:
    """The weights that training changes, by name."""
    return {name: p.detach() for name, p in model.named_parameters() if p.requires_grad}


class Checkpoint:
    """One file, which only a training with the same fingerprint takes up."""

    def __init__(self, path: Path, fingerprint: str) -> None:
        self._path = path
        self._identity = {"format_version": _FORMAT_VERSION, "fingerprint": fingerprint}
        self._due_at = time.monotonic() + SECONDS_BETWEEN_SAVES

    def is_due(self) -> bool:
        """Whether enough time has passed since the last save."""
        return time.monotonic() >= self._due_at

    def save(self, model: nn.Module, optimizer: Optimizer, state: TrainingState) -> None:
        """Replaces the file at once. If the disk refuses, it warns and the training goes on."""
        started = time.monotonic()
        groups = {"model": trainable(model), "best": state.best_weights}
        groups |= {str(n): moments for n, moments in optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        progress = {"step": str(state.step), "best_score": repr(state.best_score)}
        progress["last_answer"] = str(state.last_answer)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self._path.with_suffix(".tmp")
        try:
            save_file(tensors, unfinished, self._identity | progress)
            unfinished.replace(self._path)
        except (OSError, SafetensorError) as error:
            # It is three times the size of the model, which may still fit.
            unfinished.unlink(missing_ok=True)
            log.warning("The training goes on without a checkpoint: %s", error)
        # On a slow disk, save less often: a thirtieth of the time at most.
        now = time.monotonic()
        self._due_at = now + max(SECONDS_BETWEEN_SAVES, 30 * (now - started))

    def restore(self, model: nn.Module, optimizer: Optimizer) -> TrainingState:
        """Loads the file into model and optimizer. Without a fitting one, the state is step 0."""
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(self._path, "pt") as file:
                notes = file.metadata() or {}
                if not self._identity.items() <= notes.items():
                    return TrainingState()
                for key in file.keys():  # noqa: SIM118 - it is no dict
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (FileNotFoundError, SafetensorError):
            return TrainingState()
        model.load_state_dict(groups.pop("model"), strict=False)
        best = groups.pop("best", {})
        moments = {int(n): values for n, values in groups.items()}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        last_answer = int(notes.get("last_answer", 0))
        return TrainingState(int(notes["step"]), float(notes["best_score"]), best, last_answer)
