"""Time and peak memory of `convert` and `import`, for a CoNLL file and for ten times as much."""

import argparse
import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._config.settings import Schema, preset_settings

SCHEMA = Schema("ner", ("PER", "ORG", "LOC", "MISC"))
# Linux counts a parent's memory towards its child's peak, so a small process starts the command.
_MEASURE = """import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--to", nargs="*", default=["jsonl", "conll"], help="formats to convert to")
    arguments = parser.parse_args()
    content = arguments.corpus.read_bytes()
    text = (gzip.decompress(content) if arguments.corpus.suffix == ".gz" else content).decode()
    with tempfile.TemporaryDirectory() as name:
        for copies in (1, 10):
            (folder := Path(name, str(copies))).mkdir()
            corpus = folder / "corpus.conll"
            corpus.write_text("".join(_marked(text, copy) for copy in range(copies)))
            for format in arguments.to:
                command = ["convert", corpus, "--to", format, "-o", folder / format]
                _measure(f"{copies}x convert --to {format}", command)
            for use in ("pool", "answers"):
                with Campaign.creating(folder / use, preset_settings(SCHEMA, "cpu")):
                    pass
                _measure(
                    f"{copies}x import --as {use}", ["import", folder / use, corpus, "--as", use]
                )


def _marked(text: str, copy: int) -> str:
    """Each sentence begins with the copy's number, so that no import can skip it as a repeat."""
    blocks = text.strip().split("\n\n")
    return "".join(f"{'' if b.startswith('-DOCSTART-') else copy}{b}\n\n" for b in blocks)


def _measure(name: str, command: list[object]) -> None:
    start = time.perf_counter()
    run = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "ls_partial_al", *command]
    done = subprocess.run(list(map(str, run)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    busy, peak = map(float, done.stdout.split())
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    seconds = time.perf_counter() - start
    print(f"{name}: {seconds:.1f} s, {busy:.1f} s of CPU, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
