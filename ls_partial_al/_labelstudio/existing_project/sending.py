"""Sends the completed corpus to the tasks of the user's own project, as predictions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._data.document import FAR_LINKS_KEY, uid_of
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats.documents import far_links, join_document
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import MODEL_VERSION, load_source
from ls_partial_al._labelstudio.existing_project.config import source_config
from ls_partial_al._labelstudio.existing_project.follower import followed_project, is_passing
from ls_partial_al._labelstudio.existing_project.results import ResultWriter
from ls_partial_al._labelstudio.existing_project.tasks import read_document, text_of
from ls_partial_al._progress import Progress
from ls_partial_al._runtime.prefills import as_rows

# One for ever, so that a task's prediction is found again.
CORPUS_VERSION = f"{MODEL_VERSION}-corpus"
_AT_ONCE = 100


@dataclass
class Sent:
    """What became of the project's tasks."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    # The ids of the tasks whose text the campaign does not have.
    left_out: list[int] = field(default_factory=list)
    # The labels that the interface does not offer, and the links that end in one.
    labels_left_out: Counter[str] = field(default_factory=Counter)


class Sender:
    """Gives each task one prediction. Nothing else in the project is changed."""

    def __init__(self, campaign: Campaign) -> None:
        """Checks the project now, since to complete the corpus may take long."""
        if not (source := load_source(campaign.folder)):
            raise UserError(
                "this campaign follows no project of your own.",
                "Run `connect` with --project, or `export --to label-studio` for a new project.",
                place=str(campaign.folder),
            )
        self._campaign, self._studio = campaign, Studio(source.url, source.api_key())
        self.project = followed_project(self._studio, source, campaign.folder)
        schema = campaign.ledger.label_changes().with_retired(campaign.settings.schema)
        self._config = source_config(self.project.label_config, schema)
        self._writer = ResultWriter(self._config, campaign.ledger)

    def send(self, corpus: Iterable[Sentence], progress: Progress) -> Sent:
        """Adds the predictions that are missing, and updates those that differ."""
        completed = {sentence.uid: sentence for sentence in corpus}
        sent, studio = Sent(labels_left_out=self._writer.left_out), self._studio
        with (
            process_lock(self._campaign.folder, "send-predictions"),
            progress.bar("sending", self.project.tasks, "task") as advance,
        ):
            tasks = studio.tasks(self.project.id, sorted(studio.stamps(self.project.id)))
            while batch := list(islice(tasks, _AT_ONCE)):
                if new := list(self._missing(batch, completed, sent)):
                    with studio.calling("add predictions"):
                        studio.api.projects.import_predictions(self.project.id, request=new)
                sent.added += len(new)
                advance(len(batch))
        return sent

    def _missing(
        self, tasks: Iterable[dict[str, Any]], completed: Mapping[str | None, Sentence], sent: Sent
    ) -> Iterator[dict[str, Any]]:
        """Yields the predictions to add, and updates the others as it goes."""
        for task in tasks:
            if not (document := self._document(task, completed)):
                sent.left_out.append(task["id"])
                continue
            result = self._writer.result(*as_rows([(0, document)]))
            ours = (p for p in task["predictions"] or () if p["model_version"] == CORPUS_VERSION)
            if not (earlier := next(ours, None)):
                yield {"task": task["id"], "model_version": CORPUS_VERSION, "result": result}
            elif earlier["result"] == result:
                sent.unchanged += 1
            else:
                # To delete it would change the annotations that name it as their origin.
                with self._studio.calling(f"update the prediction of task {task['id']}"):
                    self._studio.api.predictions.update(
                        earlier["id"], task=task["id"], result=result
                    )
                sent.updated += 1

    def _document(
        self, task: dict[str, Any], completed: Mapping[str | None, Sentence]
    ) -> Sentence | None:
        """The task's text as it is now, completed. None if the campaign lacks any of it."""
        language = self._campaign.settings.training.language
        try:
            text = text_of(task, self._config, self._studio)
            sentences = read_document(task, text, self._config, "", language).sentences
        except UserError as error:
            if is_passing(error):
                raise
            return None
        labelled = []
        for sentence in sentences:
            if not (found := completed.get(uid_of(sentence))):
                return None
            extra = {**sentence.extra, FAR_LINKS_KEY: far_links(found)}
            labelled.append(replace(found, extra=extra))
        return join_document(labelled) if labelled else None
