"""How many of the answers at the top of `review` are ones that were corrupted.

python -m benchmarks.review_list TRAIN OUT --tokens 30000
"""

import argparse
import random
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.sentence import first_tokens, overlap
from ls_partial_al._formats import stream_sentences
from ls_partial_al._process import prepare_process
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.review import suspects
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._tasks import schema_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--tokens", type=int, default=30_000)
    arguments = parser.parse_args()
    prepare_process()
    rng = random.Random(0)
    distinct = list({s.text: s for s in stream_sentences(arguments.train)}.values())
    gold = first_tokens(rng.sample(distinct, len(distinct)), arguments.tokens)
    schema = schema_of("ner", gold)
    answers = [mistaken(sentence, schema, 0.05, rng) for sentence in gold]
    wrong = {
        g.text: set(g.spans or ()) ^ set(a.spans or ()) for g, a in zip(gold, answers, strict=True)
    }
    corrupted = sum(len(wrong[g.text].intersection(g.spans or ())) for g in gold)
    print(f"{corrupted} of {sum(len(g.spans or ()) for g in gold)} entities corrupted")
    with Campaign.creating(arguments.out, preset_settings(schema, "cpu")) as campaign:
        import_sentences(campaign, answers, "answers")
        listed = suspects(campaign, 3, "auto", Progress(shown=True))
    hits = [any(overlap(s.extent, d.question.extents[0]) for s in wrong[d.text]) for d in listed]
    for top in (30, 100, len(listed)):
        print(f"top {top}: {sum(hits[:top])} lie on a corrupted entity")


if __name__ == "__main__":
    main()
