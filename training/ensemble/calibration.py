"""Fitting calibrators on out-of-fold scores, (rows, members, labels)."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from firstlang.models.calibration.combiners import Gaussians, SoftmaxLayer, log_softmax
from firstlang.models.calibration.uncertainty import COVERAGE, LengthCurve

# Gaussian priors, in nats for the whole sample. They keep a fit finite where the labels separate perfectly.
WEIGHT_PRIOR = 1.0
OFFSET_PRIOR = 0.1
SHORTEST_FULL = 10  # words or seconds


def mean_loss(log_probabilities: np.ndarray, targets: np.ndarray) -> float:
    return float(-log_probabilities[np.arange(len(targets)), targets].mean())


def fit_softmax(scores: np.ndarray, targets: np.ndarray, offsets: np.ndarray | None = None) -> SoftmaxLayer:
    """Non-negative weights for the members, and label offsets unless they are given."""
    rows, members, labels = scores.shape
    fixed = np.zeros(labels) if offsets is None else offsets
    # Centred and of like spread, so that one prior and one step size suit every member.
    centre = scores.mean(axis=0) * (offsets is None)
    centred = scores - centre
    spread = np.sqrt(centred.var(axis=2).mean(axis=0)) + 1e-3
    standard = (centred / spread[:, None]).transpose(1, 0, 2).reshape(members, -1).astype(np.float64)
    wanted = np.eye(labels)[targets]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, free = parameters[:members], parameters[members:]
        log_p = log_softmax((weights @ standard).reshape(rows, labels) + free + fixed)
        excess = np.exp(log_p) - wanted
        value = -(wanted * log_p).sum() + (WEIGHT_PRIOR * weights @ weights + OFFSET_PRIOR * free @ free) / 2
        slope = np.r_[standard @ excess.ravel() + WEIGHT_PRIOR * weights, excess.sum(axis=0) + OFFSET_PRIOR * free]
        return value / rows, slope / rows

    # A lone member keeps some weight, so that its ranking of the labels stands.
    lowest = 1e-3 if members == 1 else 0
    bounds = [(lowest, None)] * members + [(None, None) if offsets is None else (0, 0)] * labels
    fitted = minimize(loss, np.r_[np.full(members, 1 / members), np.zeros(labels)], jac=True, bounds=bounds).x
    weights = fitted[:members] / spread
    return SoftmaxLayer(tuple(weights.tolist()), tuple((fitted[members:] + fixed - weights @ centre).tolist()))


def fit_gaussians(scores: np.ndarray, targets: np.ndarray) -> Gaussians:
    """Bayes' rule on two Gaussians with one variance, so that a higher score is never less probable."""
    positive = np.eye(scores.shape[2], dtype=bool)[targets][:, None]
    positives, negatives = positive.sum(axis=0).clip(0.5), (~positive).sum(axis=0).clip(0.5)
    high, low = (scores * positive).sum(axis=0) / positives, (scores * ~positive).sum(axis=0) / negatives
    variance = ((scores - np.where(positive, high, low)) ** 2).mean(axis=0) + 1e-4
    slopes = np.maximum(high - low, 0) / variance * (positives >= 1)
    intercepts = np.log(positives / negatives) - slopes * (high + low) / 2
    return Gaussians(tuple(map(tuple, slopes.tolist())), tuple(map(tuple, intercepts.tolist())))


def fit_temperature(evidence: np.ndarray, targets: np.ndarray, offsets: np.ndarray | float = 0) -> float:
    spread = evidence.var(axis=1).mean()

    def loss(log_temperature: float) -> float:
        scale = np.exp(-log_temperature)
        prior = WEIGHT_PRIOR * spread * scale**2 / 2 / len(targets)
        return mean_loss(log_softmax(scale * evidence + offsets), targets) + prior

    return float(np.exp(minimize_scalar(loss, bounds=(-4, 6), method="bounded").x))


def fit_length_curve(
    log_ratios: np.ndarray,
    log_prior: np.ndarray,
    targets: np.ndarray,
    lengths: np.ndarray,
    usual: float,
    floored: bool,
) -> LengthCurve:
    """`usual` is the median length, from which the calibration of whole documents must stand."""
    if not 1 < usual < np.inf:
        return LengthCurve()

    def curve(parameters: np.ndarray) -> LengthCurve:
        return LengthCurve(float(np.exp(parameters[0])), float(parameters[1]), float(parameters[2]))

    def loss(parameters: np.ndarray) -> float:
        alpha = np.asarray(curve(parameters).alpha(lengths))
        return mean_loss(log_softmax(log_prior + alpha[:, None] * log_ratios), targets)

    bounds = [(np.log(min(SHORTEST_FULL, usual)), np.log(usual)), (0.3, 2), (0, float(floored))]
    return curve(minimize(loss, np.mean(bounds, axis=1), bounds=bounds, options={"ftol": 1e-5}).x)


def conformal_threshold(true_probabilities: np.ndarray) -> float:
    """The probability that the true label reaches `COVERAGE` of the time; 0 where too few are known."""
    rank = int((len(true_probabilities) + 1) * (1 - COVERAGE) + 1e-9)
    return float(np.sort(true_probabilities)[rank - 1]) if rank else 0.0
