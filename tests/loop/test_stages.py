"""A made-up task of two stages goes through the loop, which must not notice."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from ls_partial_al._loop.campaign import Campaign
from ls_partial_al._loop.intake import take_in
from ls_partial_al._loop.learner import Learner
from ls_partial_al._progress import Progress
from ls_partial_al._records.request import Question
from ls_partial_al._settings import Schema
from ls_partial_al._tasks import TASKS
from ls_partial_al._tasks.spans.task import SpanTask
from tests.loop.driving import next_round


@dataclass
class Independent:
    scores: torch.Tensor  # [batch, part, value]
    real: torch.Tensor  # [batch, part]

    def log_partition(self):
        return (self.scores.logsumexp(2) * self.real).sum(1)

    def marginals(self):
        return self.scores.detach().softmax(2) * self.real.unsqueeze(2)

    def cross_entropy(self, teacher):
        return self.log_partition() - (teacher.marginals() * self.scores).sum((1, 2))

    def argmax(self):
        return self.scores.argmax(2)

    def given(self, allowed):
        return replace(self, scores=self.scores.masked_fill(~allowed, -1e9))


class MentionHead(torch.nn.Linear):
    def forward(self, words, sentences):
        firsts = [[s.tokens_in(span.extent)[0] for span in s.spans or ()] for s in sentences]
        rows = [words[row, indices] for row, indices in enumerate(firsts)]
        vectors = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
        real = torch.arange(vectors.shape[1]) < torch.tensor([len(f) for f in firsts]).unsqueeze(1)
        return Independent(super().forward(vectors).double(), real)


class LengthStage:
    """Its parts are the first stage's mentions: is each long or short?"""

    name, weight = "lengths", 0.9

    def head(self, width):
        return MentionHead(width, 2)

    def allowed(self, frame, known):
        answered = {span.extent for span in known.spans or () if span.source == "human"}
        rows = [
            [True, True]
            if s.extent not in answered
            else [s.end - s.start < 8, s.end - s.start >= 8]
            for s in frame.spans or ()
        ]
        return np.array(rows, dtype=bool).reshape(-1, 2)

    def fill(self, sentence, values, marginals):
        return replace(sentence, extra={"long": list(values)})

    def question(self, prediction, part, whole_unit):
        return Question(self.name, (prediction.sentence.spans[part].extent,))

    def collide(self, one, other):
        return one == other


def two_stage_task(schema):
    task = SpanTask(schema)
    task.stages = [*task.stages, LengthStage()]
    return task


def test_each_stage_gets_its_own_loss_ratio_and_questions(tmp_path, settings, gold, monkeypatch):
    monkeypatch.setitem(TASKS, "two", two_stage_task)
    own = replace(settings, schema=Schema("two", settings.schema.labels))
    own = replace(own, training=replace(own.training, steps=60))
    with Campaign.creating(tmp_path / "c", own) as campaign:
        take_in(campaign, gold[:40], "answers")
        take_in(campaign, gold[40:140], "dev")
        take_in(campaign, gold[140:], "pool")
        ratios = next_round(campaign).round.ratios
        assert ratios.keys() == {"spans", "lengths"} and ratios["spans"] != ratios["lengths"]
        asked = {q.stage for r in campaign.open_requests() for q in r.questions or ()}
        assert asked == {"spans", "lengths"}

        learner = Learner(campaign)
        student = learner.model(
            learner.student(campaign.ledger.models.latest_teacher(), Progress())
        )
        completed = [p.sentence for p in student.predict([s.unlabelled() for s in gold[:40]])]
        right = [
            long == (span.end - span.start >= 8)
            for s in completed
            for span, long in zip(s.spans, s.extra["long"], strict=True)
        ]
        assert len(right) > 20 and np.mean(right) > 0.8
