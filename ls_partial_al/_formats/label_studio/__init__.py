"""Reads and writes Label Studio's tasks, as its exports and its API give them."""

from ls_partial_al._formats.label_studio.reading import read, read_rows
from ls_partial_al._formats.label_studio.tasks import Annotation, Task, read_task
from ls_partial_al._formats.label_studio.writing import write

__all__ = ["Annotation", "Task", "read", "read_rows", "read_task", "write"]
