"""A job's fits in turn: the choice of a ridge's penalty, the folds, and the final fit."""

from typing import Protocol

import numpy as np
from firstlang.training.data.splitting import Split
from firstlang.training.ensemble.calibration import fit_softmax, mean_loss
from firstlang.training.members.solvers.job import Job, Outcome, Weights

ROWS_TO_CHOOSE_BY = 2000  # held-out rows that settle a ridge's penalty


class Solver(Protocol):
    """Only a ridge heeds the penalty."""

    def held_scores(self, split: Split, penalty: float) -> np.ndarray: ...

    def final_weights(self, rows: np.ndarray, penalty: float) -> Weights: ...


def fit_splits(job: Job, solver: Solver) -> Outcome:
    *folds, final = job.splits
    penalty, scores = job.penalties[0], list[np.ndarray]()
    if job.learner == "ridge" and len(job.penalties) > 1:
        enough = np.searchsorted(np.cumsum([job.whole[split.held].sum() for split in folds]), ROWS_TO_CHOOSE_BY) + 1
        tried = {p: [solver.held_scores(split, p) for split in folds[:enough]] for p in job.penalties}
        penalty, scores = min(tried.items(), key=lambda item: _loss(job, np.concatenate(item[1])))
    scores += [solver.held_scores(split, penalty) for split in folds[len(scores) :]]
    return Outcome(scores, solver.final_weights(final.train, penalty))


def _loss(job: Job, scores: np.ndarray) -> float:
    held = np.concatenate([split.held for split in job.splits])[: len(scores)]
    scores, targets = scores[job.whole[held], None], job.targets[held][job.whole[held]]
    return mean_loss(fit_softmax(scores, targets).log_probabilities(scores), targets)
