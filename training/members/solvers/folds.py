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
        penalty, scores = _best_penalty(job, solver, folds)
    scores += [solver.held_scores(split, penalty) for split in folds[len(scores) :]]
    return Outcome(scores, solver.final_weights(final.train, penalty))


def _best_penalty(job: Job, solver: Solver, folds: list[Split]) -> tuple[float, list[np.ndarray]]:
    """With its scores on the first folds."""
    judges = np.cumsum([job.whole[split.held].sum() for split in folds])
    folds = folds[: np.searchsorted(judges, ROWS_TO_CHOOSE_BY) + 1]
    scores, losses = {}, {}
    for penalty in sorted(job.penalties, reverse=True):
        scores[penalty] = [solver.held_scores(split, penalty) for split in folds]
        losses[penalty] = _loss(job, np.concatenate(scores[penalty]))
        # Smaller penalties take the longest, and on so many rows a loss that has turned up stays up.
        if judges[-1] >= ROWS_TO_CHOOSE_BY and losses[penalty] > min(losses.values()):
            break
    best = min(sorted(losses), key=losses.__getitem__)
    return best, scores[best]


def _loss(job: Job, scores: np.ndarray) -> float:
    held = np.concatenate([split.held for split in job.splits])[: len(scores)]
    scores, targets = scores[job.whole[held], None], job.targets[held][job.whole[held]]
    return mean_loss(fit_softmax(scores, targets).log_probabilities(scores), targets)
