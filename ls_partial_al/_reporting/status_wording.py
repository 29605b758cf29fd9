"""Facts of `status` in words, alike on the terminal and on the status page."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ls_partial_al._reporting.wording import duration


def models_summary(facts: Mapping[str, Any]) -> str:
    """Says which models are in use."""
    asking, completing = facts["model_version"], facts["best_model_version"]
    if any(model["in_use"] and not model["kept"] for model in facts["models"]):
        return f"{completing} is deleted, and `serve` trains another"
    if any(model["final"] and model["in_use"] for model in facts["models"]):
        return f"{completing}, the final one, completes the corpus"
    if asking is None:
        return "none yet"
    if asking == completing:
        return f"{asking} asks the questions and completes the corpus"
    return f"{asking} asks the questions; {completing}, self-trained from it, completes the corpus"


def read_summary(facts: Mapping[str, Any]) -> str:
    """Says how many tokens were read."""
    text = f"{facts['tokens_read']:,}, and {facts['dev_tokens']:,} in the dev set"
    if imported := facts["tokens_imported"]:
        text += f"; of all these, {imported:,} came with imported answers"
    return text


def asked_summary(facts: Mapping[str, Any]) -> str:
    """Says how many tokens were asked, against the budget."""
    budget = f" of a budget of {facts['budget_tokens']:,}" if facts["budget_tokens"] else ""
    return f"{facts['tokens_asked']:,}{budget}, with the dev set and without imported answers"


def spot_check_summary(checks: Mapping[str, int]) -> str:
    """Says how often the model was wrong where it was sure."""
    answered, wrong = checks["answered"], checks["wrong"]
    if not answered:
        return "none yet"
    return (
        f"the model was sure and wrong in {wrong} of the latest {answered} ({wrong / answered:.0%})"
    )


def guesses_summary(guesses: Mapping[str, Any]) -> str:
    """Says whose guesses there are, how they score, and whether they are in use."""
    parts = []
    for each in guesses["sources"]:
        score = "no dev score yet"
        if each["dev_score"] is not None:
            score = f"a score of {each['dev_score']:.1f} on {each['dev_sentences']} dev sentences"
        parts.append(f"{each['sentences']:,} from {each['source']}, with {score}")
    use = f"They are dropped: {guesses['dropped']}" if guesses["dropped"] else "They are in use"
    return f"{'; '.join(parts)}. {use}"


def progress_summary(progress: Mapping[str, Any]) -> str:
    """Says how much is done, and how long the rest will take."""
    share, left, until = progress["share_done"], progress["hours_left"], progress["until"]
    goal = f"the target score of {progress['target_score'] or 0:g}"
    if share is None:
        return f"It is too early to say when {goal} is reached: that takes three rounds that rise"
    if share == 1:
        return "100% done"
    end = {"target": f"to reach {goal}", "budget": "until the budget is spent"}.get(
        until, "to ask all of the text"
    )
    if left is None:
        return f"{share:.0%} of the way {end}"
    low, high = map(duration, progress["hours_left_interval"])
    likely = "" if low == high else f" (probably {low} to {high})"
    return f"{min(share, 0.99):.0%} done, with about {duration(left)} of work left {end}{likely}"


def annotators_table(annotators: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """A head, and a row for each annotator."""

    def share(percent: float | None, count: int) -> str:
        return "–" if percent is None else f"{percent:.0f}% of {count:,}"

    rows = [
        [
            _who(each)
            + (", excluded" if each["excluded"] else ", flagged" if each["flags"] else ""),
            f"{each['answers']:,}",
            "–" if each["hours"] is None else duration(each["hours"]),
            "–" if each["hours"] is None else f"{each['seconds_per_answer']:.1f} s",
            "–"
            if each["agreement_with_others"] is None
            else f"{each['agreement_with_others']:.0f}%",
            share(each["agreement_with_model"], each["confident_guesses"]),
        ]
        for each in annotators
    ]
    head = ["annotator", "answers", "time", "per answer", "agrees with others", "with sure guesses"]
    return [head, *rows]


def flag_notices(annotators: Sequence[Mapping[str, Any]], folder: Path) -> list[str]:
    """For each flagged annotator whose answers count: the evidence, and what can be done."""
    return [
        f"Annotator {_who(each)} may be careless. {' '.join(each['flags'])} "
        f"`ls-partial-al search {folder} --annotator {each['id']}` shows their work, and "
        f"`ls-partial-al annotators {folder} --exclude {each['id']}` has it asked again."
        for each in annotators
        if each["flags"] and not each["excluded"]
    ]


def _who(annotator: Mapping[str, Any]) -> str:
    return f"{annotator['id']} ({annotator['name']})" if annotator["name"] else str(annotator["id"])
