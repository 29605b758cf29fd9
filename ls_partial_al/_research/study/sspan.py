"""Learns from partial structures by completing them: SSPAN (Ning et al., 2019).

With no answers it is constraint-driven learning, CoDL (Chang, Ratinov and Roth, 2007).
"""

import numpy as np
import torch

from ls_partial_al._research.study.examples import UNKNOWN, Examples, Problem, Values, agreeing
from ls_partial_al._research.study.perceptron import Perceptron

_BATCH_STRUCTURES = 256


class Learner:
    """Learns on a small complete set and whatever is added, and checks all that it infers."""

    def __init__(self, problem: Problem, initial: Examples, seed: int) -> None:
        self.problem, self._initial, self._seed = problem, initial, seed
        self.inferred = self.broken = 0

    def learn(self, examples: Examples, values: Values) -> Perceptron:
        """Trains a model on the complete set, and on the parts whose value is known."""
        known = values != UNKNOWN
        features = np.concatenate([self._initial.features, examples.features[known]])
        gold = np.concatenate([self._initial.gold, values[known]])
        return Perceptron.learn(features, gold, self.problem.values, self._seed)

    def complete(self, model: Perceptron, examples: Examples, answers: Values) -> Values:
        """The best valid structures that agree with the answers."""
        scores, values = torch.from_numpy(model.scores(examples.features)), answers.copy()
        unfinished = np.unique(examples.owners[answers == UNKNOWN])
        by_size = unfinished[np.argsort(examples.sizes[unfinished], kind="stable")]
        for start in range(0, len(by_size), _BATCH_STRUCTURES):
            members = by_size[start : start + _BATCH_STRUCTURES]
            batch, parts = examples.take(members), examples.parts_of(members)
            real = batch.padded_places()
            padded = scores.new_zeros((*real.shape, self.problem.values))
            allowed = torch.ones_like(padded, dtype=torch.bool)
            padded[real] = scores[parts]
            allowed[real] = torch.from_numpy(agreeing(answers[parts], self.problem.values))
            best = self.problem.structure(batch, padded).given(allowed).argmax()
            values[parts] = best[real].numpy()
            self.inferred += len(members)
            self.broken += self.problem.count_broken(batch, values[parts])
        return values

    def sspan(self, pool: Examples, answers: Values, iterations: int) -> Perceptron:
        """Completes the pool and learns from it, in turns, at most `iterations` times."""
        completed = np.full_like(answers, UNKNOWN)
        model = self.learn(pool, completed)
        for _ in range(iterations):
            earlier, completed = completed, self.complete(model, pool, answers)
            if np.array_equal(earlier, completed):
                break
            model = self.learn(pool, completed)
        return model

    def test_score(self, model: Perceptron) -> float:
        """The score of the model's best valid structures on the test set."""
        test = self.problem.test
        return self.problem.score(
            test, self.complete(model, test, np.full_like(test.gold, UNKNOWN))
        )
