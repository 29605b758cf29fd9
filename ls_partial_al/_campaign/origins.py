"""The origins of answers that came from Label Studio, which name their annotations.

In the project with the questions an origin is `PROJECT/TASK/ANNOTATION`. In the user's own, each
sentence of a document has one: `source/PROJECT/TASK/ANNOTATION/SENTENCE`.
"""

SOURCE, KEPT = "source/", "kept/"


def copy_origin(origin: str, row: int) -> str:
    """The origin of the copy of a row that outlives its annotation."""
    return f"{KEPT}{origin}#{row}"


def original_row(origin_of_copy: str) -> int:
    """The row that a kept answer is a copy of."""
    return int(origin_of_copy.rpartition("#")[2])


def annotation_of(origin: str) -> str:
    """The part of an origin that names its annotation, for copies too."""
    if origin.startswith(KEPT):
        origin = origin.removeprefix(KEPT).rpartition("#")[0]
    return origin.rpartition("/")[0] if origin.startswith(SOURCE) else origin


def task_prefix(origin: str) -> str:
    """What the origins of one task begin with."""
    return annotation_of(origin).rpartition("/")[0] + "/"


def project_and_task(origin: str) -> tuple[int, int] | tuple[None, None]:
    """The ids of the origin's project and task in Label Studio."""
    project, _, task = task_prefix(origin).removeprefix(SOURCE).rstrip("/").partition("/")
    project = project.partition(".")[0]
    return (int(project), int(task)) if project.isdecimal() and task.isdecimal() else (None, None)
