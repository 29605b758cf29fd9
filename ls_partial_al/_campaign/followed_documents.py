"""Documents that live in the user's own project, where they and their annotations can change."""

from collections.abc import Sequence
from pathlib import Path

from ls_partial_al._campaign.campaign import CONNECTION_FILE, Campaign
from ls_partial_al._campaign.dev_reserve import add_document, add_text
from ls_partial_al._campaign.intake import file_as_answered
from ls_partial_al._data.document import document_id
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Sentence

SOURCE_FILE = "source.json"
# The note that names the tasks which cannot be read.
SOURCE_NOTICE = "source_notice"


def asks_no_questions(folder: Path) -> bool:
    """Whether the campaign is just the backend of the user's own project."""
    return (folder / SOURCE_FILE).exists() and not (folder / CONNECTION_FILE).exists()


def set_text(campaign: Campaign, name: str, sentences: Sequence[Sentence]) -> bool:
    """Stores the sentences that a task's document has now. True if it had others before."""
    document = add_document(campaign, document_id(sentences[0]) if sentences else None)
    for sentence in sentences:
        add_text(campaign, sentence, document)
    return campaign.ledger.sentences.replace(name, sentences, document)


def set_answers(campaign: Campaign, annotation: str, answers: Sequence[Answer]) -> bool:
    """Stores what an annotation says now, one answer for each sentence. True if any went."""
    gone = campaign.ledger.answers.origins(f"{annotation}/") - {each.origin for each in answers}
    for origin in gone:
        campaign.retract(origin, "replaced")
    for answer in answers:
        if campaign.submit(answer) and answer.sentence:
            file_as_answered(campaign, answer.sentence)
    return bool(gone)
