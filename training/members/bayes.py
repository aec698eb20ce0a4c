"""Naive Bayes on the presence of n-grams. It is linear, so the fused look-up serves it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from firstlang.models.members.linear import LinearMember
from firstlang.models.members.names import Block
from firstlang.models.sample import text_inputs
from firstlang.models.text.spaces import parse_space
from firstlang.training.features.matrices import Features
from firstlang.training.features.ngrams import vectorise
from firstlang.training.features.traces import traces_of
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.members.learner import Fitted, Learner
from firstlang.training.recipe import Bayes, Recipe
from firstlang.training.run import Run


@dataclass(frozen=True)
class BayesLearner:
    input: str
    settings: Bayes

    @property
    def name(self) -> str:
        return f"{self.input}:bayes"

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(Block(self.input, space) for space in self.settings.spaces)

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted | None:
        labels, matrices = (
            len(data.people.labels),
            {b: features.matrices[b] for b in self.blocks if b in features.matrices},
        )
        if not matrices:
            return None
        added = {block: self.settings.smoothing + self._from_traces(block, data, features, run) for block in matrices}

        def weights(rows: np.ndarray) -> dict[Block, np.ndarray]:
            each = balanced(data.targets[rows], labels)
            return {
                block: self.settings.spaces[block.space] * log_shares(_presence(matrix[rows]).T @ each + added[block])
                for block, matrix in matrices.items()
            }

        held = [sum(matrices[b][split.held] @ w for b, w in weights(split.train).items()) for split in data.splits]
        return Fitted(LinearMember((0.0,) * labels), np.concatenate(held), weights(data.final))

    def _from_traces(self, block: Block, data: TrainingSet, features: Features, run: Run) -> np.ndarray | float:
        if not self.settings.traces or not (traces := traces_of(run.recipe.traces, data.people.labels)).texts:
            return 0.0
        matrix = vectorise(parse_space(block.space), features.vocabularies[block], traces.texts)
        return self.settings.traces * (
            _presence(matrix).T @ np.eye(len(data.people.labels), dtype=np.float32)[traces.targets]
        )


def balanced(targets: np.ndarray, labels: int) -> np.ndarray:
    """One-hot, scaled so that every label weighs as much as the median one."""
    counts = np.bincount(targets, minlength=labels)
    return np.diag(np.median(counts[counts > 0]) / counts.clip(1)).astype(np.float32)[targets]


def log_shares(counts: np.ndarray) -> np.ndarray:
    """(features, labels): each n-gram's log share of its label's counts, centred over the labels."""
    logs = np.log(counts / counts.sum(axis=0, dtype=float)).astype(np.float32)
    return logs - logs.mean(axis=1, keepdims=True)


def _presence(matrix: Any) -> Any:
    return (matrix != 0).astype(np.float32)


def naive_bayes(track: str, recipe: Recipe) -> list[Learner]:
    return [BayesLearner(input, recipe.bayes) for input in text_inputs(track)]
