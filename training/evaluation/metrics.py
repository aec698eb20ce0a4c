"""Figures from (documents, labels) probabilities."""

import numpy as np

from firstlang.models.bundle.contents import Figures

BINS = 10
LEAST_PROBABILITY = 1e-15


def figures(probabilities: np.ndarray, candidates: np.ndarray, targets: np.ndarray) -> Figures:
    predicted = probabilities.argmax(axis=1)
    return Figures(
        accuracy=float((predicted == targets).mean()),
        macro_f1=macro_f1(confusion(predicted, targets, probabilities.shape[1])),
        log_loss=float(losses(probabilities, targets).mean()),
        calibration_error=float(sum(n * abs(sure - right) for sure, right, n in reliability(probabilities, targets)))
        / len(targets),
        coverage=float(candidates[np.arange(len(targets)), targets].mean()),
    )


def losses(probabilities: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return -np.log(probabilities[np.arange(len(targets)), targets].clip(LEAST_PROBABILITY))


def confusion(predicted: np.ndarray, targets: np.ndarray, labels: int) -> np.ndarray:
    """A row for each true label, a column for each predicted one."""
    return np.bincount(targets * labels + predicted, minlength=labels**2).reshape(labels, labels)


def precision_recall_f1(table: np.ndarray) -> np.ndarray:
    """(labels, 3)."""
    right, predicted, true = table.diagonal(), table.sum(axis=0), table.sum(axis=1)
    return np.c_[right / predicted.clip(1), right / true.clip(1), 2 * right / (predicted + true).clip(1)]


def macro_f1(table: np.ndarray) -> float:
    """Over the labels that occur or are predicted, as in scikit-learn."""
    return float(precision_recall_f1(table)[table.sum(axis=0) + table.sum(axis=1) > 0, 2].mean())


def reliability(probabilities: np.ndarray, targets: np.ndarray) -> list[tuple[float, float, int]]:
    """Confidence, accuracy and size of ten bins with equally many documents."""
    confidence, right, bins = confidence_bins(probabilities, targets)
    return [(float(confidence[rows].mean()), float(right[rows].mean()), len(rows)) for rows in bins if len(rows)]


def confidence_bins(probabilities: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Each document's confidence and rightness, and each bin's rows."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == targets
    # Equally confident documents share their accuracy, or a bin's would depend on the corpus's order.
    ties = np.unique(confidence, return_inverse=True)[1]
    right = (np.bincount(ties, right) / np.bincount(ties))[ties]
    return confidence, right, np.array_split(np.argsort(confidence, kind="stable"), BINS)
