"""What the editor shows: long sentences on a small screen, any script, and after random use."""

import os
import random
from dataclasses import replace

import pytest

from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._demo.sample import sample_schema, sample_sentences, usual_schema
from ls_partial_al._formats import read_sentences
from ls_partial_al._tasks import TASKS, make_task, schema_of
from tests.editor.pictures import MODES, request_in, said_by, shown_by
from tests.support import asking, blank, corpus_file, correcting, markup, sentence, written

pytestmark = pytest.mark.studio
FITS = {"sideways": False, "downwards": False, "overlapping": []}
TREE = (
    "When/9/advmod the/3/det ferry/9/nsubj that/5/nsubj links/3/acl the/8/det two/8/nummod "
    "islands/5/obj broke/26/advcl down/9/compound last/12/amod March/9/obl ,/9/punct the/16/det "
    "harbour/16/compound master/26/nsubj ,/20/punct who/20/nsubj had/20/aux warned/16/acl "
    "the/22/det council/20/obj for/24/case years/20/obl ,/20/punct hired/0/root a/29/det "
    "fishing/29/compound boat/26/obj and/31/cc carried/26/conj the/34/det stranded/34/amod "
    "children/31/obj to/37/case their/37/nmod school/31/obl every/39/det morning/37/nmod ./26/punct"
)
NAMES = (
    "[Harrowgate Industries|ORG] bought [Fennick Tools|ORG] for $40 million in March, and within "
    "a week of the deal it had hired [Ines Varga|PER], who flew from [Dublin|PER] to [Porto|LOC] "
    "to take charge of the old factory before its night shift could arrive."
)
EVENTS = (
    "[Harrowgate Industries|ORG] {bought|Buy} [Fennick Tools|ORG] for [$40 million|MONEY] in "
    "[March|TIME], and within a week of the deal it had {hired|Hire} [Ines Varga|PER], who "
    "{flew|Travel} from [Dublin|LOC] to [Porto|LOC] to take charge of the old factory before its "
    "night shift could arrive.\t2 Agent 1; 2 Object 3; 2 Price 4; 2 Time 5; 6 Agent 1; "
    "6 Person 7; 8 Person 7; 8 Origin 9; 8 Destination 10"
)


def test_long_sentences_are_whole_on_a_small_screen(editing):
    names = make_task(sample_schema("ner"))
    asked = [("Fennick Tools", ["ORG"]), ("March", [None]), ("Dublin", ["PER"]), ("Porto", ["LOC"])]
    tree, events = make_task(usual_schema("parse")), make_task(sample_schema("events"))
    words = [("March", [("obl", 9)]), ("years", [("obl", 20)])]
    words += [("morning", [("nmod", 37), ("obl", 31), ("obl", 26)])]
    pairs = [
        ("hired", "March", [None, "Time"]),
        ("flew", "Dublin", ["Origin", "Destination", None]),
    ]
    pairs += [("Porto", ["LOC"])]
    for task, request, scheme in (
        (names, asking(names, sentence(NAMES), *asked), "light"),
        (tree, asking(tree, written("parse", TREE), *words), "light"),
        (events, asking(events, written("events", EVENTS), *pairs), "dark"),
    ):
        assert len(request.sentence.tokens) >= 40
        neighbours = ["It was not the first time.", "Nobody has thanked them yet."]
        with (
            editing(task, [request], neighbours, color_scheme=scheme) as (editor, _),
            process_lock(editor.sync.campaign.folder, "worker"),
        ):
            editor.page.reload()
            editor.wait_until_it_says("1 in the queue")
            editor.wait_for("#picture svg")
            editor.press("Space", "Space")
            assert editor.fit() == FITS
            editor.photograph(f"editor-{task.schema.task}")


@pytest.mark.parametrize(
    ("name", "file", "words"),
    [("parse", "ud-ewt/dev.conllu.gz", 40), ("events", "casie/train.json.gz", 45)],
)
def test_real_sentences_fit_in_light_and_dark(editing, name, file, words):
    gold = read_sentences(corpus_file(file))
    task = make_task(schema_of(name, gold))
    long = [
        s for s in gold if abs(len(s.tokens) - words) < 3 and len(s.spans or s.heads or ()) >= 10
    ]
    chosen = [replace(task.answers_only(s), extra={}) for s in long[:4]]
    assert len(chosen) == 4
    with editing(task, [correcting(task, s) for s in chosen], color_scheme="light") as (editor, _):
        for number in range(4):
            for scheme in ("light", "dark"):
                editor.page.emulate_media(color_scheme=scheme)
                assert editor.fit() == FITS
                editor.photograph(f"corpus-{name}-{number}-{scheme}")
            editor.send("]")


def test_a_hundred_words_scroll_down_to_the_question(editing):
    task = make_task(usual_schema("parse"))
    line = " ".join(
        f"word{n}/{n - 1 - n % 7 * (n > 9)}/{'dep' if n > 1 else 'root'}" for n in range(1, 101)
    )
    request = asking(
        task, written("parse", line), ("word2", [("dep", 1)]), ("word100", [("obj", 3)])
    )
    with editing(task, [request]) as (editor, exported):
        editor.press("Space")
        assert editor.fit() | {"downwards": False} == FITS
        is_in_view = """() => {
            const word = document.querySelector(".tag.selected").getBoundingClientRect();
            const stage = document.getElementById("stage").getBoundingClientRect();
            return stage.top <= word.top && word.bottom <= stage.bottom;
        }"""
        assert editor.says("word100") and editor.page.evaluate(is_in_view)
        editor.press("Space")
        editor.send()
        editor.wait_until_sent()
        assert exported()[0].heads[-1] == 3


def test_markup_emoji_and_any_script_are_text_with_the_right_offsets(editing):
    evil = '<img src=x onerror="window.ran=1">'
    task = make_task(replace(sample_schema("ner"), labels=("PER", evil)))
    text = f"{evil} 👩‍👩‍👧 Ada"
    marked_up = Sentence(
        text, ((0, len(evil)), (len(evil) + 1, len(text) - 4), (len(text) - 3, len(text)))
    )
    others = "👍 李明在北京工作", "זאת רות מן New York היום"
    requests = [
        replace(blank(task, marked_up), reason=evil),
        *(blank(task, sentence(x)) for x in others),
    ]
    with editing(task, requests, neighbours=[evil, f"{evil}!"]) as (editor, exported):
        assert editor.picture(text)["words"][0].replace("\xa0", " ") == evil
        editor.click(editor.word("Ada"))
        editor.press("2")
        assert editor.tags() == [evil] and editor.says(f"Asked again. {evil}")
        assert editor.page.evaluate("() => !window.ran && !document.querySelector('img')")
        editor.send()
        editor.drag(editor.word("李"), editor.word("明"))
        editor.press("1")
        editor.photograph("chinese")
        editor.send()
        places = [editor.word(word)[0] for word in ("היום", "New", "York", "מן", "רות", "זאת")]
        assert places == sorted(places), "from right to left, but for the English name"
        editor.press("ArrowLeft", "1")
        editor.drag(editor.word("New"), editor.word("York"))
        editor.press("1")
        editor.photograph("hebrew")
        editor.send()
        editor.wait_until_sent()
        found = [[s.text[slice(*span.extent)] for span in s.spans] for s in exported()]
    assert found == [["Ada"], ["李明"], ["רות", "New York"]]


def test_a_border_can_go_inside_a_word(editing):
    task = make_task(sample_schema("ner"))
    requests = [correcting(task, sentence(f"[{x}|LOC] agree")) for x in ("Osloers", "Romans")]
    with editing(task, requests) as (editor, exported):
        editor.press("ArrowRight", *["Shift+ArrowUp"] * 3)
        editor.send()
        editor.click(editor.word("Romans"))
        x, y = editor.word("Romans")
        editor.page.keyboard.down("Alt")
        editor.drag(editor.middle_of(".handle", nth=1), (x + 5, y))
        editor.page.keyboard.up("Alt")
        editor.send()
        editor.wait_until_sent()
        assert list(map(markup, exported())) == ["[Oslo|LOC] ers agree", "[Roma|LOC] ns agree"]


_KEYS = [*["Space"] * 4, *"11223300?-=", "Tab", "Escape", "Delete", "Control+z", "Control+y"]
_KEYS += [
    f"{held}Arrow{way}" for held in ("", "", "Shift+") for way in ("Left", "Right", "Up", "Down")
]


def _act_at_random(editor, labels, rng):
    count = editor.page.evaluate("() => document.querySelectorAll('#picture .text').length")
    here, there = (editor.word(None, rng.randrange(count)) for _ in range(2))
    match rng.randrange(8):
        case 0:
            editor.click(here)
        case 1 | 2:
            editor.drag(here, there)
        case 3:
            editor.page.keyboard.type(rng.choice(labels).rpartition(":")[2][:3])
            editor.press("Space", "Escape")
        case _:
            editor.press(rng.choice(_KEYS))


@pytest.mark.parametrize("name", TASKS)
def test_after_random_keys_clicks_and_undos_the_export_is_the_picture(editing, name):
    schema, rng = sample_schema(name), random.Random(int(os.environ.get("SEED", "0")))
    task, modes = make_task(schema), MODES * int(os.environ.get("SENTENCES", "1"))
    guesses = rng.sample([s for s in sample_sentences(name) if s.heads or s.spans], len(modes))
    requests = [request_in(mode, task, s, rng) for mode, s in zip(modes, guesses, strict=True)]
    shown = {}
    with editing(task, requests) as (editor, exported):
        for request in requests:
            task_id = editor.task
            for _ in range(30):
                _act_at_random(editor, schema.all_labels, rng)
            # If it is refused, the person takes back a step, and tries again.
            while editor.task == task_id:
                editor.press("Escape", "Escape", *["="] * (request.mode == "correct"))
                picture = editor.picture(request.sentence.text)
                for _ in range(2):
                    editor.page.wait_for_timeout(400)
                    if editor.task == task_id:
                        editor.press("Enter")
                if editor.task == task_id:
                    editor.press(*"--"[: 1 + (request.mode == "correct")])
            shown[request.sentence.text] = shown_by(schema, request.sentence, picture)
            editor.wait_for("#picture svg" if request is not requests[-1] else "#empty")
        editor.wait_until_sent()
        stored = {each.text: each for each in exported()}
        assert not editor.sync.campaign.open_requests(), "nothing is asked again"
    assert stored
    for request in requests:
        answer = stored.get(request.sentence.text, request.sentence.unlabelled())
        assert said_by(schema, answer) == shown[request.sentence.text]
