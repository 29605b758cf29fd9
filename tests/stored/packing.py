"""Keeps a folder in the repository: ledgers as SQL, and models in one archive for each campaign."""

import json
import lzma
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

FORMAT_2 = Path(__file__).resolve().with_name("format-2")
TASKS = "ner", "parse", "relations", "events"
# Campaigns name their encoder, so it must be found by that name, as one from the hub is.
ENCODER = "stored/tiny-encoder"
_MODEL_FOLDERS = "models", "start"


def pack(folder):
    for path in list(folder.rglob("ledger.sqlite")):
        with closing(sqlite3.connect(path)) as ledger:
            [(version,)] = ledger.execute("PRAGMA user_version")
            lines = [f"PRAGMA user_version = {version};", *ledger.iterdump()]
        path.with_suffix(".sql").write_text("\n".join(lines) + "\n", encoding="utf-8")
        for each in path.parent.glob("ledger.sqlite*"):
            each.unlink()
        with tarfile.open(path.with_name("models.tar.xz"), "w:xz") as archive:
            for models in filter(os.path.isdir, map(path.with_name, _MODEL_FOLDERS)):
                archive.add(models, models.name)
                shutil.rmtree(models)


def unpack(folder):
    for path in list(folder.rglob("ledger.sql")):
        with closing(sqlite3.connect(path.with_suffix(".sqlite"))) as ledger:
            ledger.executescript(path.read_text(encoding="utf-8"))
            ledger.execute("PRAGMA journal_mode = WAL")
        path.unlink()
    for path in list(folder.rglob("models.tar.xz")):
        # Our own archives. `extractall`'s filter would need Python 3.11.4.
        shutil.unpack_archive(path, path.parent)
        path.unlink()


def put_in_hub_cache(encoder, cache):
    model, revision = cache / f"models--{ENCODER.replace('/', '--')}", "0" * 40
    shutil.copytree(encoder, model / "snapshots" / revision)
    (model / "refs").mkdir()
    (model / "refs/main").write_text(revision)


def studio_of(folder):
    """The state of the campaign's Label Studio, with the annotations that came `later`."""
    return json.loads(lzma.decompress((folder / "studio.json.xz").read_bytes()))


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def released(folder, name):
    """What the release printed: a record for each line."""
    return records((folder / "released" / name).read_text(encoding="utf-8"))
