"""Documents that live in the user's own project, where they and their annotations can change."""

from collections.abc import Sequence
from pathlib import Path

from ls_partial_al._campaign.campaign import CONNECTION_FILE, Campaign
from ls_partial_al._campaign.intake import add_text, file_as_answered
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Sentence

SOURCE_FILE = "source.json"
# The note that names the tasks which cannot be read.
SOURCE_NOTICE = "source_notice"


def asks_no_questions(folder: Path) -> bool:
    """Whether the campaign is just the backend of the user's own project."""
    return (folder / SOURCE_FILE).exists() and not (folder / CONNECTION_FILE).exists()


def set_text(campaign: Campaign, document: str, sentences: Sequence[Sentence]) -> bool:
    """True if the document had other sentences before."""
    for sentence in sentences:
        add_text(campaign, sentence)
    return campaign.ledger.documents.place(document, sentences)


def set_answers(campaign: Campaign, annotation: str, answers: Sequence[Answer]) -> bool:
    """All that an annotation says now, one answer for each sentence. True if any went."""
    gone = campaign.ledger.answers.origins(f"{annotation}/") - {each.origin for each in answers}
    for origin in gone:
        campaign.retract(origin, "replaced")
    for answer in answers:
        if campaign.submit(answer) and answer.sentence:
            file_as_answered(campaign, answer.sentence)
    return bool(gone)
