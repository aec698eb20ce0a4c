"""Solvers on the feature matrices themselves. Memory grows with the non-zero features."""

import threading
import warnings

import numpy as np
from firstlang.training.members.solvers.job import Job, Outcome, Weights, from_dual
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

TOLERANCE = 0.003
MOST_STEPS = 300
_liblinear = threading.Lock()  # its random numbers are global, so two fits at once would not repeat
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.svm")


def solve_on_features(job: Job) -> Outcome:
    fit, held_scores = _ridge if job.learner == "ridge" else _linear_svc, []
    *folds, final = job.splits
    for split in folds:
        weights = fit(job, split.train)
        products = (m[split.held] @ w for (m, _), w in zip(job.blocks, weights.by_block, strict=True))
        held_scores.append(sum(products) + weights.bias)
    return Outcome(held_scores, fit(job, final.train))


def _linear_svc(job: Job, rows: np.ndarray) -> Weights:
    joined = sparse.hstack([sparse.csr_matrix(m[rows]) for m, _ in job.blocks], "csr", np.float64)
    weights, bias = np.zeros((joined.shape[1], job.labels), np.float32), np.zeros(job.labels)
    c = len(rows) / (joined.data @ joined.data or 1)
    for label in range(job.labels):
        positive = job.targets[rows] == label
        if positive.all() or not positive.any():
            bias[label] = 1 if positive.any() else -1
            continue
        svm = LinearSVC(random_state=job.seed)
        if job.learner == "svm":
            svm.set_params(loss="hinge", C=c, class_weight={1: job.cost}, tol=0.01)
        with _liblinear:
            svm.fit(joined, positive.astype(int))
        weights[:, label], bias[label] = svm.coef_[0], svm.intercept_[0]
    return Weights(np.split(weights, np.cumsum([m.shape[1] for m, _ in job.blocks])[:-1]), bias)


def _ridge(job: Job, rows: np.ndarray) -> Weights:
    """Conjugate gradients on the dual, for all labels at once: one pass over the features serves them all."""
    penalty = max(job.penalties)  # it converges fastest
    spread = np.zeros((len(job.targets), job.labels), np.float32)

    def gram_times(dual: np.ndarray) -> np.ndarray:
        spread[rows] = dual
        return np.sum([weight * (matrix @ (matrix.T @ spread))[rows] for matrix, weight in job.blocks], axis=0)

    # Centring stands in for an intercept that bears no penalty.
    wanted = job.ridge_targets(rows).astype(float)
    residual = wanted - wanted.mean(axis=0)
    dual, direction, error = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0)
    enough = TOLERANCE**2 * error
    for _ in range(MOST_STEPS):
        if (error <= enough).all():
            break
        image = gram_times(direction)
        image = image - image.mean(axis=0) + penalty * direction
        step = error / ((direction * image).sum(axis=0) + 1e-30)
        dual += step * direction
        residual -= step * image
        last_error, error = error, (residual**2).sum(axis=0)
        direction = residual + error / (last_error + 1e-30) * direction
    return from_dual(job, rows, dual, (wanted - gram_times(dual)).mean(axis=0))
