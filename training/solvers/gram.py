"""Solvers on the Gram matrix, which all folds and labels share. Memory grows with the documents squared."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.svm import SVC

from models.text.compiling import compiled
from training.calibration import fit_softmax, mean_loss
from training.solvers.job import Job, Outcome, from_dual

DENSE_SHARE = 1 / 8  # features in more of the documents than this are cheaper through BLAS
DENSE_CHUNK = 2048


def solve_on_gram(job: Job) -> Outcome:
    gram = np.zeros((len(job.targets), job.trainable), np.float32)
    for matrix, weight in job.blocks:
        add_gram(gram, matrix, weight)
    penalties = job.penalties if job.learner == "ridge" else job.penalties[:1]
    folds = [split for split in job.splits if len(split.held)]
    tried = []
    for penalty in penalties:
        fits = (_fit(job, gram, split.train, penalty) for split in folds)
        tried.append([gram[s.held][:, s.train] @ dual + bias for s, (dual, bias) in zip(folds, fits, strict=True)])
    best = int(np.argmin([_loss(job, np.concatenate(scores)) for scores in tried])) if len(tried) > 1 else 0
    final = job.splits[-1].train
    return Outcome(tried[best], from_dual(job, final, *_fit(job, gram, final, penalties[best])))


def _fit(job: Job, gram: np.ndarray, rows: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    kernel, targets = gram[np.ix_(rows, rows)], job.targets[rows]
    if job.learner == "ridge":
        return ridge(kernel, np.eye(job.labels, dtype=np.float32)[targets], penalty)
    kernel = kernel.astype(np.float64)
    return one_against_the_rest(kernel, targets, job.labels, job.cost)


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
    c = 1 / (kernel.diagonal().mean() or 1)
    for label in range(labels):
        positive = targets == label
        if positive.all() or not positive.any():
            bias[label] = 1 if positive.any() else -1
            continue
        svm = SVC(C=c, kernel="precomputed", cache_size=500)
        svm.fit(kernel, positive.astype(int), sample_weight=np.where(positive, cost, 1.0))
        dual[svm.support_, label], bias[label] = svm.dual_coef_[0], svm.intercept_[0]
    return dual, bias


def add_gram(gram: np.ndarray, matrix: Any, weight: float) -> None:
    """Adds `weight` times each row's inner products with the first `gram.shape[1]` rows."""
    fitted = gram.shape[1]
    if sparse.issparse(matrix):
        columns = matrix[:fitted].tocsc()
        is_common = np.diff(columns.indptr) > fitted * DENSE_SHARE
        by_row = (matrix.indptr, matrix.indices, matrix.data)
        _add_rare(gram, by_row, (columns.indptr, columns.indices, columns.data), is_common, np.float32(weight))
        matrix = matrix[:, is_common]
    for start in range(0, matrix.shape[1], DENSE_CHUNK):
        dense = matrix[:, start : start + DENSE_CHUNK]
        dense = np.ascontiguousarray(dense.toarray() if sparse.issparse(dense) else dense)
        for row in range(0, len(gram), DENSE_CHUNK):
            gram[row : row + DENSE_CHUNK] += (np.float32(weight) * dense[row : row + DENSE_CHUNK]) @ dense[:fitted].T


@compiled
def _add_rare(gram: np.ndarray, by_row: tuple, by_column: tuple, is_common: np.ndarray, weight: np.float32) -> None:
    row_starts, features, values = by_row
    column_starts, others, other_values = by_column
    for row in range(len(gram)):
        sums = gram[row]
        for at in range(row_starts[row], row_starts[row + 1]):
            feature, value = features[at], weight * values[at]
            if not is_common[feature]:
                for other in range(np.uint64(column_starts[feature]), np.uint64(column_starts[feature + 1])):
                    sums[np.uint32(others[other])] += value * other_values[other]


def _loss(job: Job, scores: np.ndarray) -> float:
    held = np.concatenate([split.held for split in job.splits])
    scores, targets = scores[job.whole[held], None], job.targets[held][job.whole[held]]
    return mean_loss(fit_softmax(scores, targets).log_probabilities(scores), targets)
