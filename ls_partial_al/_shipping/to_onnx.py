"""A model as ONNX files, with all that `example.py` needs to tokenise and decode."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from ls_partial_al._data.tokenizer import oniguruma_pattern
from ls_partial_al._encoders.pretrained import quietly
from ls_partial_al._errors import UserError
from ls_partial_al._learning.model import Model
from ls_partial_al._shipping import graphs
from ls_partial_al._shipping.cards import onnx_card
from ls_partial_al._shipping.tagger import bio_tags
from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._tasks.base import Stage
from ls_partial_al._tasks.links.head import LinkHead
from ls_partial_al._tasks.links.mentions import STAGE_OF
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tasks.spans.head import CRFHead
from ls_partial_al._tasks.spans.nested_head import NestedHead
from ls_partial_al._tasks.trees.arcs import root_relation
from ls_partial_al._tasks.trees.head import TreeHead

FORMAT_VERSION = 1


@quietly()
def write_onnx(model: Model, folder: Path) -> None:
    """Writes a graph for the encoder and one for each stage, the example, and a README."""
    stages = {stage.name: _stage(model, stage) for stage in model.task.stages}
    encoder = graphs.encoder_graph(model.encoder)
    try:
        graphs.write_graph(encoder, folder / "encoder.onnx")
    except OSError:
        raise
    except Exception as error:  # each architecture fails the exporter in its own way
        cause = (str(error.__cause__ or error).strip() or type(error).__name__).splitlines()[0]
        raise UserError(
            f"the encoder '{model.settings.encoder}' cannot be exported to ONNX: {cause}",
            "Train with another encoder, such as FacebookAI/roberta-base.",
        ) from error
    for name, (graph, _) in stages.items():
        graphs.write_graph(graph, folder / f"{name}.onnx")
    # A copy, since transformers leaves the settings of its last call in the tokenizer.
    tokenizer = Tokenizer.from_str(model.encoder.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / "tokenizer.json"))
    task = {
        "format_version": FORMAT_VERSION,
        "task": model.task.schema.task,
        "word_pattern": oniguruma_pattern(),
        **model.encoder.rules(),
        "stages": [
            {"name": stage.name, "level": stage.level if model.encoder.private else 0}
            | stages[stage.name][1]
            for stage in model.task.stages
        ],
    }
    (folder / "task.json").write_text(json.dumps(task, indent=1) + "\n", encoding="utf-8")
    shutil.copyfile(Path(__file__).with_name("example.py"), folder / "example.py")
    summaries = {name: graph.summary for name, (graph, _) in stages.items()}
    card = onnx_card(model, {"encoder": encoder.summary} | summaries)
    (folder / "README.md").write_text(card, encoding="utf-8")


def _stage(model: Model, stage: Stage) -> tuple[graphs.Graph, dict[str, Any]]:
    """The graph of a stage's head, and what the example's decoder needs to know."""
    head, width, schema = model.heads[stage.name], model.encoder.width, model.task.schema
    is_trigger = stage.name == STAGE_OF["trigger"]
    kind, labels = ("trigger", schema.trigger_labels) if is_trigger else ("entity", schema.labels)
    if isinstance(head, NestedHead):
        nested = {"decoder": "nested", "kind": kind, "labels": labels, "widest": len(head.widths)}
        return graphs.nested_graph(head, width), nested
    if isinstance(head, CRFHead):
        return graphs.tags_graph(head, width), {
            "decoder": "tags",
            "kind": kind,
            "tags": bio_tags(labels),
            "starts": [0.0 if can else IMPOSSIBLE for can in head.can_start],
            "transitions": head.transitions.masked_fill(~head.can_follow, IMPOSSIBLE).tolist(),
        }
    if isinstance(head, TreeHead):
        tree = {"decoder": "tree", "labels": labels, "root": root_relation(labels)}
        return graphs.tree_graph(head, width), tree
    assert isinstance(head, LinkHead)
    rules = Rules(schema)
    return graphs.links_graph(head, width), {
        "decoder": "links",
        "source_kind": rules.source_kind,
        "rules": [asdict(rule) for rule in schema.all_rules],
        "types": rules.typed,
        "farthest": len(head.get_parameter("features.2.weight")) // 2,
    }
