"""One unit of training work, complete in itself so that any worker can do it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from firstlang.training.data.splitting import Split


@dataclass(frozen=True, eq=False)
class Job:
    learner: str
    blocks: list[tuple[Any, float]]  # each matrix with the weight of its inner products
    targets: np.ndarray  # for every row
    labels: int
    trainable: int
    whole: np.ndarray
    splits: list[Split]  # the last holds nothing out: it is the final fit
    cost: float
    penalties: tuple[float, ...]
    seed: int
    wanted: np.ndarray | None = None  # (rows, labels): what a ridge regresses on, where that is not one-hot

    def ridge_targets(self, rows: np.ndarray) -> np.ndarray:
        return np.eye(self.labels, dtype=np.float32)[self.targets[rows]] if self.wanted is None else self.wanted[rows]


@dataclass(frozen=True)
class Weights:
    by_block: list[np.ndarray]  # (features, labels)
    bias: np.ndarray


@dataclass(frozen=True)
class Outcome:
    held_scores: list[np.ndarray]  # for each split that holds rows out
    weights: Weights
