"""Solvers on the Gram matrix, which all folds and labels share. Memory grows with the documents squared."""

import numpy as np
from scipy import linalg
from sklearn.svm import _libsvm

from firstlang.training.data.splitting import Split
from firstlang.training.members.solvers.job import Job, Weights
from firstlang.training.members.solvers.kernel import among, gram_matrix

ROUGH_FROM = 3000  # documents; past it an SVM stops at a looser tolerance, in half the time


class GramSolver:
    def __init__(self, job: Job) -> None:
        self.job, self.gram = job, gram_matrix(job.blocks, job.trainable)
        self.room = np.empty(job.trainable**2, np.float32 if job.learner == "ridge" else np.float64)

    def held_scores(self, split: Split, penalty: float) -> np.ndarray:
        duals, bias = self._fit(split.train, penalty)
        return self.gram[split.held] @ duals[: self.job.trainable] + bias

    def final_weights(self, rows: np.ndarray, penalty: float) -> Weights:
        duals, bias = self._fit(rows, penalty)
        return Weights([np.float32(weight) * (matrix.T @ duals) for matrix, weight in self.job.blocks], bias)

    def _fit(self, rows: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """The duals of all the job's rows, and the bias."""
        job, kernel = self.job, among(self.gram, rows, self.room)
        duals = np.zeros((len(job.targets), job.labels), np.float32)
        if job.learner == "ridge":
            duals[rows], bias = ridge(kernel, job.ridge_targets(rows), penalty)
        else:
            duals[rows], bias = one_against_the_rest(kernel, job.targets[rows], job.labels, job.cost)
        return duals, bias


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
