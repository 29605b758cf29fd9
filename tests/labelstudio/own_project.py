"""A project of the user's own in the stand-in, beside the one that `connect` makes there."""

import copy
import json
from itertools import count

from flask import request

from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import Source
from ls_partial_al._labelstudio.existing_project.follower import Follower
from tests.labelstudio.stand_in import MOMENT

ID = 2


def config_for(schema):
    def tags(name, values):
        return "".join(f'<{name} value="{value}"/>' for value in values)

    controls = {"label": schema.labels, "triggers": schema.trigger_labels}
    parts = [
        f'<Labels name="{name}" toName="text">{tags("Label", values)}</Labels>'
        for name, values in controls.items()
        if values
    ]
    if schema.link_labels:
        parts.append(f"<Relations>{tags('Relation', schema.link_labels)}</Relations>")
    return f'<View>{"".join(parts)}<Text name="text" value="$text"/></View>'


def region(text, words, label, control="label"):
    """Its id is its words."""
    start = text.index(words)
    value = {"start": start, "end": start + len(words), "text": words, "labels": [label]}
    return {"id": words, "from_name": control, "to_name": "text", "type": "labels", "value": value}


def arrow(source, target, *labels, direction="right"):
    ends = {"from_id": source, "to_id": target}
    return {"type": "relation", **ends, "direction": direction, "labels": list(labels)}


def drawn(result):
    """A result's arrows, as `source label+label target`. `<` or `<>` marks another direction."""
    words = {item["id"]: item["value"]["text"] for item in result if item["type"] == "labels"}
    marks = {"right": "", "left": "<", "bi": "<>"}
    return sorted(
        f"{words[x['from_id']]} {marks[x['direction']]}{'+'.join(x['labels'])} {words[x['to_id']]}"
        for x in result
        if x["type"] == "relation"
    )


def as_document(sentences, control_of=lambda span: "label"):
    """Labelled sentences as one text, and the result that annotates it."""
    text, result = "", []
    for number, sentence in enumerate(sentences):
        for span in sentence.spans:
            made = region(sentence.text, sentence.text[slice(*span.extent)], span.label)
            made["value"] |= {"start": len(text) + span.start, "end": len(text) + span.end}
            result.append(made | {"id": f"{number}{span.id}", "from_name": control_of(span)})
        result += [
            arrow(f"{number}{x.from_id}", f"{number}{x.to_id}", x.label) for x in sentence.links
        ]
        text += sentence.text + "\n\n"
    return text, result


class OwnProject:
    def __init__(self, stand_in, config):
        self.stand_in, self.config, self.tasks, self._ids = stand_in, config, [], count(1)
        # Every call that would change the project.
        self.writes = []
        stand_in.intercept = self._answer

    def add(self, text, *results):
        """Adds a task. Its annotations are by the users 1, 2 and so on."""
        task = {"id": 100 + len(self.tasks), "data": {"text": text}, "created_at": MOMENT}
        self.tasks.append(task := task | {"annotations": [], "predictions": []})
        self.touch(task)
        for author, result in enumerate(results, 1):
            self.annotate(task, result, author)
        return task

    def annotate(self, task, result, author=1):
        made = {"id": next(self._ids), "result": result, "completed_by": author}
        task["annotations"].append(made | {"created_at": self.touch(task)})

    def update(self, task, result):
        task["annotations"][-1] |= {"result": result, "updated_at": self.touch(task)}

    def touch(self, task):
        task["updated_at"] = MOMENT.replace("Z", f".{next(self._ids):06d}Z")
        return task["updated_at"]

    def connect(self, cli, folder, *options, expect=0):
        addresses = "--url", self.stand_in.url, "--backend-url", f"http://127.0.0.1:{free_port()}"
        return cli("connect", folder, *addresses, "--project", ID, *options, expect=expect)

    def follow(self, campaign):
        studio = Studio(self.stand_in.url, "key")
        source = Source(studio.url, ID, studio.project(ID).created_at, served_config=self.config)
        Follower(campaign, studio, source).run()
        return source

    def _answer(self):
        path = request.path.removeprefix("/api/").rstrip("/")
        if request.method != "GET" and path.startswith((f"projects/{ID}", "predictions")):
            self.writes.append(f"{request.method} {path}")
        if path == f"projects/{ID}":
            settings = {"label_config": self.config, "expert_instruction": "<p>No ships.</p>"}
            return {"id": ID, "created_at": MOMENT, "task_number": len(self.tasks), **settings}
        if path == "tasks" and request.args["project"] == str(ID):
            wanted = json.loads(request.args["query"]).get("selectedItems")
            tasks = [task for task in self.tasks if not wanted or task["id"] in wanted["included"]]
            return {"tasks": copy.deepcopy(tasks), "total": len(tasks)}
        if path == f"projects/{ID}/import/predictions":
            for given in request.json:
                self._task(given)["predictions"].append(given | {"id": next(self._ids)})
            return {"created": len(request.json)}, 201
        if path.startswith("predictions/"):
            own = self._task(request.json)["predictions"]
            [prediction] = (each for each in own if path == f"predictions/{each['id']}")
            prediction |= request.json
            return prediction
        return None

    def _task(self, prediction):
        return next(task for task in self.tasks if task["id"] == prediction["task"])
