"""Facts of `status` in words, alike on the terminal and on the status page."""

from collections.abc import Mapping
from typing import Any


def models_summary(facts: Mapping[str, Any]) -> str:
    """Says which models are in use."""
    asking, completing = facts["model_version"], facts["best_model_version"]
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
