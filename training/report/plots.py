"""The report's plots, as SVG data URIs. No user's text goes into them."""

import base64
import io

import numpy as np
from firstlang.models.calibration.combiners import Vote
from firstlang.training.evaluation import metrics
from firstlang.training.evaluation.answers import Scored
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

INK, FAINT = "#1f5f8b", "#9aa5ad"
LENGTH_BINS = 5


def reliability(scored: Scored) -> str:
    axes = _axes("Confidence", "Accuracy")
    confidence, accuracy, sizes = np.array(metrics.reliability(scored.probabilities[scored.default], scored.targets)).T
    axes.plot([0, 1], [0, 1], color=FAINT, linestyle="--", linewidth=1)
    _with_errors(axes, confidence, accuracy, sizes)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    return _uri(axes)


def accuracy_by_length(scored: Scored) -> str | None:
    texts = [name for name in scored.inputs if name != "ivector"]
    if not texts:
        return None
    words = np.array([sum(len(getattr(d.sample, name).split()) for name in texts) for d in scored.documents])
    right = scored.probabilities[scored.default].argmax(axis=1) == scored.targets
    bins = [rows for rows in np.array_split(np.argsort(words), LENGTH_BINS) if len(rows)]
    axes = _axes("Words (median of each fifth)", "Accuracy")
    _with_errors(axes, *np.array([(np.median(words[rows]), right[rows].mean(), len(rows)) for rows in bins]).T)
    axes.set_ylim(0, 1)
    return _uri(axes)


def vote_by_size(vote: Vote, size: int) -> str:
    axes = _axes("Voters", "Accuracy")
    axes.plot(range(1, len(vote.accuracies) + 1), vote.accuracies, "o-", color=INK, markersize=4)
    axes.axvline(size, color=FAINT, linestyle="--", linewidth=1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _uri(axes)


def _with_errors(axes: Axes, x: np.ndarray, accuracy: np.ndarray, sizes: np.ndarray) -> None:
    errors = np.sqrt(accuracy * (1 - accuracy) / sizes)
    axes.errorbar(x, accuracy, errors, fmt="o-", color=INK, markersize=4, elinewidth=1)


def _axes(x: str, y: str) -> Axes:
    axes = Figure(figsize=(3.4, 2.9), layout="constrained").subplots()
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _uri(axes: Axes) -> str:
    svg = io.BytesIO()
    axes.figure.savefig(svg, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
