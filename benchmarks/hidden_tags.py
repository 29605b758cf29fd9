"""Train on random sentences with half their tags hidden: once as `_`, once as O."""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

from ls_partial_al._data.sentence import first_tokens
from ls_partial_al._formats import read_sentences, write_sentences


def run(*arguments: str | Path) -> str:
    command = [sys.executable, "-m", "ls_partial_al", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "test", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--tokens", type=int, default=20_000)
    arguments = parser.parse_args()
    folder, rng = Path(arguments.folder), random.Random(0)
    folder.mkdir(exist_ok=True)

    def sample(path: Path, tokens: int, name: str) -> Path:
        sentences = read_sentences(path)
        write_sentences(
            first_tokens(rng.sample(sentences, len(sentences)), tokens), "conll", folder / name
        )
        return folder / name

    lines = sample(arguments.train, arguments.tokens, "train.conll").read_text().split("\n")
    dev = sample(arguments.dev, 2000, "dev.conll")
    text = folder / "test.jsonl"
    write_sentences([s.unlabelled() for s in read_sentences(arguments.test)], "jsonl", text)
    tagged = [n for n, line in enumerate(lines) if line and not line.startswith("-DOCSTART-")]
    hidden = set(rng.sample(tagged, len(tagged) // 2))

    for name, tag in (("unknown", "_"), ("outside", "O")):
        train, model, predicted = (folder / f"{name}{end}" for end in (".conll", "", ".jsonl"))
        train.write_text(
            "\n".join(
                line.rpartition("\t")[0] + "\t" + tag if n in hidden else line
                for n, line in enumerate(lines)
            )
        )
        run("train", "--task=ner", "--preset=cpu", "--train", train, "--dev", dev, "--out", model)
        run("annotate", model, text, "-o", predicted)
        scores = json.loads(run("evaluate", "--task=ner", "--json", arguments.test, predicted))
        print(f"Half the tags as {tag}: test F1 {scores['score']:.2f}", flush=True)


if __name__ == "__main__":
    main()
