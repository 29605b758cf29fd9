"""Keep a campaign in line with the documents and annotations of the user's own project."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.followed_documents import (
    SOURCE_FILE,
    SOURCE_NOTICE,
    set_answers,
    set_text,
)
from ls_partial_al._campaign.forgetting import is_forgotten
from ls_partial_al._campaign.guidelines import INHERITED
from ls_partial_al._campaign.origins import SOURCE, annotation_of
from ls_partial_al._campaign.pass_through import keep_followed
from ls_partial_al._errors import UserError, log
from ls_partial_al._labelstudio.client import Project, Refused, Studio, Unreachable
from ls_partial_al._labelstudio.connection import Source
from ls_partial_al._labelstudio.existing_project.arrow_counts import (
    ALL,
    FROM_TRIGGER,
    TO_TRIGGER,
    arrow_notices,
)
from ls_partial_al._labelstudio.existing_project.config import ExistingConfig, source_config
from ls_partial_al._labelstudio.existing_project.results import ARROWS_TO_TRIGGERS
from ls_partial_al._labelstudio.existing_project.tasks import (
    AnnotatedDocument,
    read_document,
    text_of,
)
from ls_partial_al._labelstudio.watcher import Watcher, note_name
from ls_partial_al._progress import Progress
from ls_partial_al._runtime.prefills import Prefills, key_of

# After one of these, the whole pass is tried again.
_PASSING_STATUSES = (401, 429, 502, 503, 504)


class Follower(Watcher):
    """Reads an existing project's changed tasks into the campaign."""

    def __init__(self, campaign: Campaign, studio: Studio, source: Source) -> None:
        super().__init__(campaign, studio, source.project_id)
        self.source = source
        self._prefix = f"{SOURCE}{source.project}/"
        self._config: ExistingConfig | None = None
        self._prefills = Prefills(campaign.folder) if source.served_config else None
        if self._prefills:
            self._prefills.start_over()
        self._advance: Callable[[int], None] = lambda _: None
        # Whether some text may have lost its answers since the last look.
        self._may_release = True
        # By task: how many sentences and annotations it gave, and why it or one was left out.
        self.counts: dict[int, tuple[int, int]] = {}
        self.problems: dict[int, str] = {}
        # By task: its arrows, by kind.
        self.arrows: dict[int, Counter[str]] = {}

    def run(self) -> None:
        """Makes one pass, and reports the tasks that cannot be read."""
        self.read(Progress())
        self.tell_of_problems()

    def read(self, progress: Progress) -> None:
        """Reads the tasks that changed or went."""
        project = followed_project(self._studio, self.source, self._campaign.folder)
        self._campaign.ledger.notes.set(INHERITED, project.instructions or None)
        schema = self._campaign.ledger.label_changes().with_retired(self._campaign.settings.schema)
        config = source_config(project.label_config, schema)
        if config != self._config:
            self._config = config
            self.start_over()
        with progress.bar("reading", project.tasks, "task") as self._advance:
            any_lost = self.reconcile(project.tasks)
        if self._may_release or any_lost:
            self._campaign.ledger.texts.release_unanswered()
            self._may_release = False
        lead = sum(own[TO_TRIGGER] - own[FROM_TRIGGER] for own in self.arrows.values())
        self._campaign.ledger.notes.set(ARROWS_TO_TRIGGERS, lead > 0 or None)

    def _read(self, task: dict[str, Any]) -> None:
        number, config = task["id"], self._config
        assert config
        self._advance(1)
        try:
            text = text_of(task, config, self._studio)
            language = self._campaign.settings.training.language
            document = read_document(task, text, config, self._name(number), language)
        except UserError as error:
            if is_passing(error):
                raise
            self._drop({number})
            self.problems[number] = f"Task {number}: {error.cause} {error.remedy}"
            return
        forgotten = self._forgotten(document)
        if forgotten and len(forgotten) == len(document.sentences):
            self._drop({number})
            return
        if forgotten:
            problem = "it repeats sentences of a forgotten document, which are left out."
            document = document.without(forgotten)._replace(problem=problem)
        with self._campaign.ledger.transaction():
            self._store(task, document)
        self.counts[number] = len(document.sentences), len(document.annotations)
        self.arrows[number] = document.arrows
        self.problems.pop(number, None)
        if document.problem:
            self.problems[number] = f"Task {number}: {document.problem}"
        if self._prefills and not forgotten:
            key = key_of(config.value_in(task["data"]) or "")
            self._prefills.note_task(number, key, text, is_open=not document.annotations)

    def _forgotten(self, document: AnnotatedDocument) -> set[int]:
        ledger = self._campaign.ledger
        sentences = document.sentences if ledger.erasure.has_any() else ()
        return {n for n, sentence in enumerate(sentences) if is_forgotten(ledger, sentence)}

    def _store(self, task: dict[str, Any], document: AnnotatedDocument) -> None:
        campaign, vanished, name = self._campaign, self._vanished, self._name(task["id"])
        # A restored database gives the ids of the tasks that it lost to new ones.
        if campaign.ledger.sentences.hand_over(name, task.get("created_at")):
            vanished.displace(campaign.ledger.answers.standing(name))
        self._may_release |= set_text(campaign, name, document.sentences)
        given = {f"{name}{each['id']}": each for each in task["annotations"] or ()}
        read = {annotation_of(each[0].origin): each for each in document.annotations if each}
        vanished.compare(name, task, read)
        texts = [sentence.text for sentence in document.sentences]
        for annotation, answers in read.items():
            note_name(campaign.ledger, given[annotation])
            if vanished.admit(annotation, given[annotation], texts):
                self._may_release |= set_answers(campaign, annotation, answers)
                vanished.is_back(annotation, given[annotation], texts)
        for versions in zip(*document.versions, strict=True):
            keep_followed(campaign, versions)

    def _recorded_tasks(self) -> set[int]:
        origins = self._campaign.ledger.answers.origins(self._prefix)
        return {int(origin.removeprefix(self._prefix).partition("/")[0]) for origin in origins}

    def _drop(self, deleted: set[int]) -> None:
        """Forgets deleted tasks. Their text stays: it may have been asked about."""
        for number in deleted:
            self._vanished.task_is_gone(self._name(number))
            self.counts.pop(number, None)
            self.arrows.pop(number, None)
            self.problems.pop(number, None)
            if self._prefills:
                self._prefills.forget_task(number)

    def _name(self, task: int) -> str:
        return f"{self._prefix}{task}/"

    def tell_of_problems(self) -> None:
        """Notes for `status` what is not learnt. No error: it may be someone else's to mend."""
        notes, lines = self._campaign.ledger.notes, []
        if problems := [problem for _, problem in sorted(self.problems.items())]:
            head = f"{len(problems)} task(s) of project {self._project_id} are not read in full."
            lines = [head, *problems[:3]]
        is_annotated = any(annotations for _, annotations in self.counts.values())
        has_arrows = any(own[ALL] for own in self.arrows.values())
        if self._config and self._config.asks_for_links and is_annotated and not has_arrows:
            lines.append(
                f"No annotation of project {self._project_id} has an arrow, so each says that its "
                "mentions have no link. If nobody has looked for links yet, `import` its export "
                "into a new campaign instead, where they are unknown."
            )
        notice = "\n".join([*lines, *arrow_notices(self.arrows, self._project_id)]) or None
        if notice and notice != notes.get(SOURCE_NOTICE):
            log.warning("%s", notice)
        notes.set(SOURCE_NOTICE, notice)


def is_passing(error: UserError) -> bool:
    """Whether a failure to read a task says nothing of that task."""
    is_refused = isinstance(error, Refused) and error.status in _PASSING_STATUSES
    return is_refused or isinstance(error, Unreachable)


def followed_project(studio: Studio, source: Source, folder: Path) -> Project:
    """Reads the project that a campaign follows, and refuses another that has got its id."""
    try:
        project = studio.project(source.project_id)
        if project.created_at == source.created_at:
            return project
    except Refused as error:
        if error.status != 404:
            raise
    raise UserError(
        f"project {source.project_id} at {source.url}, which the text came from, is gone.",
        f"Its text and annotations are kept. Delete {folder / SOURCE_FILE}, "
        "or run `connect` with another --project.",
    )
