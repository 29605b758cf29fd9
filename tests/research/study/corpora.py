"""Small made-up corpora for the three tasks, as the text of their files."""

import random
from itertools import combinations

_NOUNS, _VERBS = ["cats", "owls", "kids", "bees"], ["saw", "fed", "met"]
# A tense, and the times that it can stand for.
_TENSES = {"PAST": (0, 1), "PRESENT": (2,), "FUTURE": (3, 4)}


def chunks(count, seed=0):
    rng = random.Random(seed)

    def noun_phrase():
        noun = rng.choice(_NOUNS)
        return rng.choice([f"{noun} NNS B-NP\n", f"the DT B-NP\nold JJ I-NP\n{noun} NNS I-NP\n"])

    return "".join(
        f"{noun_phrase()}{rng.choice(_VERBS)} VBD B-VP\n{noun_phrase()}. . O\n\n"
        for _ in range(count)
    )


def proposition(*words):
    """Each word is `form head relation`, and then its cells from column 11 on."""
    rows = [
        [str(n), form, form, "X", "X", "_", head, relation, "_", "_", *cells]
        for n, (form, head, relation, *cells) in enumerate((w.split(" ") for w in words), 1)
    ]
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def roles(count, seed=0):
    rng = random.Random(seed)
    return "".join(
        proposition(
            f"{rng.choice(_NOUNS)} 2 nsubj _ ARG0",
            f"{verb} 0 root {verb}.01 V",
            f"{rng.choice(_NOUNS)} 2 obj _ ARG1",
            f"today 2 obl _ {rng.choice(['_', 'ARGM-TMP'])}",
        )
        for verb in rng.choices(_VERBS, k=count)
    )


def timeml(events):
    """From verbs and their tenses. Instance 10 + n is of the event numbered n."""
    text = " ".join(
        f'They <EVENT eid="e{n}" class="OCCURRENCE">{verb}</EVENT> us.'
        for n, (verb, _) in enumerate(events)
    )
    instances = "".join(
        f'<MAKEINSTANCE eventID="e{n}" eiid="ei{10 + n}" tense="{tense}"/>\n'
        for n, (_, tense) in enumerate(events)
    )
    head = '<?xml version="1.0" ?>\n<TimeML>\n<TITLE>Not the text</TITLE>\n'
    return f"{head}<TEXT>\n{text}\n</TEXT>\n{instances}</TimeML>\n"


def write_timelines(path, count, seed=0):
    """The pair list, and its documents in a folder beside it."""
    rng, lines = random.Random(seed), []
    path.with_suffix("").mkdir()
    for document in range(count):
        events = [(rng.choice(_VERBS), tense) for tense in rng.choices(list(_TENSES), k=4)]
        (path.with_suffix("") / f"d{document}.tml").write_text(timeml(events))
        times = [rng.choice(_TENSES[tense]) for _, tense in events]
        for a, b in combinations(range(len(events)), 2):
            label = "EQUAL" if times[a] == times[b] else ["AFTER", "BEFORE"][times[a] < times[b]]
            lines.append(
                f"d{document}\t{events[a][0]}\t{events[b][0]}\t{10 + a}\t{10 + b}\t{label}\n"
            )
    path.write_text("".join(lines))


def write_corpus(task, path, count, seed=0):
    if task == "temporal":
        write_timelines(path, count, seed)
    else:
        path.write_text({"chunking": chunks, "roles": roles}[task](count, seed))
    return path
