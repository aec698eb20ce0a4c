"""Solvers on the Gram matrix, which all folds and labels share. Memory grows with the documents squared."""

import numpy as np
from firstlang.training.data.splitting import Split
from firstlang.training.ensemble.calibration import fit_softmax, mean_loss
from firstlang.training.members.solvers.job import Job, Outcome, from_dual
from firstlang.training.members.solvers.kernel import among, gram_matrix
from scipy import linalg
from sklearn.svm import _libsvm

ROWS_TO_CHOOSE_BY = 2000  # held-out rows that settle a ridge's penalty
ROUGH_FROM = 3000  # documents; past it an SVM stops at a looser tolerance, in half the time


def solve_on_gram(job: Job) -> Outcome:
    gram = gram_matrix(job.blocks, job.trainable)
    room = np.empty(job.trainable**2, np.float32 if job.learner == "ridge" else np.float64)
    *folds, final = job.splits

    def fit(rows: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        kernel, targets = among(gram, rows, room), job.targets[rows]
        if job.learner == "ridge":
            return ridge(kernel, job.ridge_targets(rows), penalty)
        return one_against_the_rest(kernel, targets, job.labels, job.cost)

    def held_scores(split: Split, penalty: float) -> np.ndarray:
        spread = np.zeros((job.trainable, job.labels), np.float32)
        spread[split.train], bias = fit(split.train, penalty)
        return gram[split.held] @ spread + bias

    penalty, scores = job.penalties[0], list[np.ndarray]()
    if job.learner == "ridge" and len(job.penalties) > 1:
        enough = np.searchsorted(np.cumsum([job.whole[split.held].sum() for split in folds]), ROWS_TO_CHOOSE_BY) + 1
        tried = {p: [held_scores(split, p) for split in folds[:enough]] for p in job.penalties}
        penalty, scores = min(tried.items(), key=lambda item: _loss(job, np.concatenate(item[1])))
    scores += [held_scores(split, penalty) for split in folds[len(scores) :]]
    return Outcome(scores, from_dual(job, final.train, *fit(final.train, penalty)))


def ridge(kernel: np.ndarray, wanted: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """With an intercept that bears no penalty. `kernel` is overwritten."""
    kernel[np.diag_indices_from(kernel)] += penalty
    factor = linalg.cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    solved = linalg.cho_solve(factor, np.c_[wanted, np.ones(len(wanted), kernel.dtype)], check_finite=False)
    bias = solved[:, :-1].sum(axis=0) / solved[:, -1].sum()
    return solved[:, :-1] - solved[:, -1:] * bias, bias


def one_against_the_rest(
    kernel: np.ndarray, targets: np.ndarray, labels: int, cost: float
) -> tuple[np.ndarray, np.ndarray]:
    """SVMlight's defaults: hinge loss, and C is 1 over the vectors' mean squared length."""
    dual, bias = np.zeros((len(targets), labels), np.float32), np.zeros(labels)
    c, rough = 1 / (kernel.diagonal().mean() or 1), len(targets) > ROUGH_FROM
    _libsvm.set_verbosity_wrap(0)
    for label in range(labels):
        positive = targets == label
        if positive.all() or not positive.any():
            bias[label] = 1 if positive.any() else -1
            continue
        # The call inside SVC.fit, whose checks take as long as a small fit and hold the GIL throughout.
        support, _, _, coefficients, intercept, *_ = _libsvm.fit(
            kernel,
            positive.astype(np.float64),
            kernel="precomputed",
            C=c,
            sample_weight=np.where(positive, cost, 1.0),
            tol=0.05 if rough else 0.001,
            shrinking=not rough,
            cache_size=500,
        )
        dual[support, label], bias[label] = -coefficients[0], -intercept[0]  # libsvm's positive side is label 0
    return dual, bias


def _loss(job: Job, scores: np.ndarray) -> float:
    held = np.concatenate([split.held for split in job.splits])[: len(scores)]
    scores, targets = scores[job.whole[held], None], job.targets[held][job.whole[held]]
    return mean_loss(fit_softmax(scores, targets).log_probabilities(scores), targets)
