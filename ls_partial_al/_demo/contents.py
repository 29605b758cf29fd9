"""What a demo's campaign begins with: the sample, or the user's corpus with its labels."""

from collections.abc import Sequence
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.stand_ins import STAND_IN
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._demo.sample import sample_campaign
from ls_partial_al._encoders.fit import warn_of_misfit
from ls_partial_al._errors import log
from ls_partial_al._formats.io.sources import name_of


def take_sample(campaign: Campaign) -> None:
    """Imports the task's sample corpus, of which some sentences come model-labelled."""
    for use, sentences in sample_campaign(campaign.task.schema.task).items():
        import_sentences(campaign, sentences, use, annotator=STAND_IN)


def take_corpus(campaign: Campaign, corpus: Sequence[Sentence], path: Path) -> None:
    """Imports the text as the pool and people's labels as answers, and says what was taken."""
    import_sentences(campaign, corpus, "pool")
    warn_of_misfit(campaign.settings.training, campaign.ledger.texts.in_no_order())
    task, name = campaign.task, name_of(path)
    answers = [task.answers_only(sentence) for sentence in corpus]
    answered = sum(map(_is_labelled, answers))
    if others := sorted(task.label_counts(answers).keys() - task.schema.all_labels):
        log.warning(
            "%s: only its text was taken, since the campaign lacks its label(s) %s. To take its "
            "labels as answers, name those too, or no labels at all, and give a new --dir.",
            *(name, ", ".join(others)),
        )
    elif answered:
        # Dated before all else, so that resuming overrules nothing that was answered since.
        import_sentences(campaign, list(filter(_is_labelled, corpus)), "answers", given_at=0.0)
        log.info(
            "%s: the labels of %s of its %s sentences were taken as answers.",
            *(name, f"{answered:,}", f"{len(corpus):,}"),
        )
        if not campaign.ledger.texts.sizes().untaken:
            log.warning(
                "No sentence is left to ask. To annotate these afresh, start from their text "
                "alone, which `convert --to text` writes."
            )
    elif any(map(_is_labelled, corpus)):
        log.warning(
            "%s: only its text was taken. Its labels are a model's, or not of the task %s.",
            *(name, task.schema.task),
        )


def _is_labelled(sentence: Sentence) -> bool:
    return sentence.spans is not None or bool(sentence.heads or sentence.deprels)
