"""A copy of a campaign as of one moment, made while it runs. It is itself a campaign."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ls_partial_al._campaign.campaign import CONNECTION_FILE, LEDGER_FILE, SETTINGS_FILE, Campaign
from ls_partial_al._campaign.followed_documents import SOURCE_FILE
from ls_partial_al._campaign.guidelines import GUIDELINES_FILE
from ls_partial_al._errors import UserError, log
from ls_partial_al._ledger import Ledger
from ls_partial_al._prefill.head_start import HEAD_START_FILE, START_MODEL
from ls_partial_al._prefill.store import GUESSES_FILE, GuessStore

_BESIDE_LEDGER = (
    *(SETTINGS_FILE, CONNECTION_FILE, SOURCE_FILE, HEAD_START_FILE, GUIDELINES_FILE),
    *(START_MODEL, "audits", "label-configs"),
)
_TRIES = 3


def back_up(folder: Path, target: Path, with_models: bool) -> None:
    """Copies a campaign to a new folder."""
    with Campaign(folder) as campaign, _drafting(target) as draft:
        for _ in range(_TRIES):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(mode=0o700)
            if _copy(campaign, draft, with_models):
                return
        log.warning("The backup has no model, since the campaign's is gone. `serve` trains one.")


def restore(backup: Path, target: Path) -> None:
    """Makes a campaign from a backup. The backup may lie where nothing can be written."""
    if not (backup / LEDGER_FILE).is_file() or target.resolve().is_relative_to(backup.resolve()):
        cause = "this is no backup, or the new folder would lie within it."
        raise UserError(
            cause, "Name a folder that `backup` made, then a new one.", place=str(backup)
        )
    with _drafting(target) as draft:
        shutil.copytree(backup, draft, copy_function=shutil.copyfile)
        for folder in (draft, *(path for path in draft.rglob("*") if path.is_dir())):
            folder.chmod(0o700)
        for name in (LEDGER_FILE, GUESSES_FILE, CONNECTION_FILE, SOURCE_FILE):
            if (draft / name).exists():
                (draft / name).chmod(0o600)
        with Campaign(draft) as campaign:
            _check(campaign.ledger, backup)


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    """`target` appears whole or not at all. It is private: a connection may hold a key."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        remedy = "Name a new or empty folder. Nothing is ever overwritten."
        raise UserError("this exists already.", remedy, place=str(target))
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
        yield Path(scratch, "campaign")
        Path(scratch, "campaign").replace(target)


def _check(ledger: Ledger, folder: Path) -> None:
    if damage := ledger.damage():
        remedy = "Restore an earlier backup, or rebuild the campaign from its project."
        raise UserError(f"the ledger is damaged: {damage}.", remedy, place=str(folder))


def _copy(campaign: Campaign, draft: Path, with_models: bool) -> bool:
    """False if a model was pruned meanwhile."""
    campaign.ledger.copy_to(draft / LEDGER_FILE)
    with Ledger(draft / LEDGER_FILE) as ledger:
        _check(ledger, campaign.folder)
        wanted = {ledger.models.in_use(), ledger.models.best()} if with_models else set()
    GuessStore(campaign.folder).copy_to(draft)
    for source in (campaign.folder / name for name in _BESIDE_LEDGER):
        if source.exists():
            (shutil.copytree if source.is_dir() else shutil.copy)(source, draft / source.name)
    for model in filter(None, wanted):
        source, copy = campaign.model_folder(model.version), draft / "models" / str(model.version)
        try:
            shutil.copytree(source, copy)
        except OSError:
            if (source / "model.json").exists():
                raise
            shutil.rmtree(copy, ignore_errors=True)
            return False
    return True
