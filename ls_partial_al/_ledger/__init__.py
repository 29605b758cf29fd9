"""All that a campaign knows, in one SQLite file. Each thread opens its own `Ledger`."""

from pathlib import Path
from typing import Self

from ls_partial_al._ledger.annotators import Annotators
from ls_partial_al._ledger.answers import Answers
from ls_partial_al._ledger.database import Database
from ls_partial_al._ledger.deliveries import Deliveries
from ls_partial_al._ledger.documents import Documents
from ls_partial_al._ledger.erasure import Erasure
from ls_partial_al._ledger.history import Models, Rounds
from ls_partial_al._ledger.label_changes import LabelChanges
from ls_partial_al._ledger.merged import Merged
from ls_partial_al._ledger.notes import Notes
from ls_partial_al._ledger.requests import Requests
from ls_partial_al._ledger.sentences import Sentences
from ls_partial_al._ledger.texts import Texts


class Ledger:
    """The open file, with an attribute for each of its tables."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.database = database = Database(path, create)
        self.transaction, self.close = database.transaction, database.close
        self.copy_to, self.damage = database.copy_to, database.damage
        self.texts = Texts(database)
        self.merged = Merged(database)
        self.sentences = Sentences(database)
        self.documents = Documents(database)
        self.requests = Requests(database)
        self.answers = Answers(database)
        self.rounds = Rounds(database)
        self.models = Models(database)
        self.deliveries = Deliveries(database)
        self.notes = Notes(database)
        self.annotators = Annotators(database)
        self.erasure = Erasure(database)

    def label_changes(self) -> LabelChanges:
        """The labels that were renamed, merged or removed."""
        return LabelChanges.stored_in(self.notes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
