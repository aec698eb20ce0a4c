"""The report's plots, as SVG data URIs. No user's text goes into them."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from firstlang.training.evaluation.figures import Json

INK, FAINT = "#1f5f8b", "#9aa5ad"


def reliability(bins: Sequence[Json]) -> str:
    axes = _axes("Confidence", "Accuracy")
    axes.plot([0, 1], [0, 1], color=FAINT, linestyle="--", linewidth=1)
    _accuracies(axes, bins, "confidence")
    axes.set_xlim(0, 1.02)
    return _uri(axes)


def accuracy_by_length(bins: Sequence[Json]) -> str:
    axes = _axes("Words (median of each fifth)", "Accuracy")
    _accuracies(axes, bins, "words")
    return _uri(axes)


def vote_by_size(accuracies: Sequence[float], size: int) -> str:
    axes = _axes("Voters", "Accuracy")
    axes.plot(range(1, len(accuracies) + 1), accuracies, "o-", color=INK, markersize=4)
    axes.axvline(size, color=FAINT, linestyle="--", linewidth=1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _uri(axes)


def _accuracies(axes: Axes, bins: Sequence[Json], by: str) -> None:
    x, accuracy, sizes = (np.array([own[key] for own in bins]) for key in (by, "accuracy", "documents"))
    errors = np.sqrt(accuracy * (1 - accuracy) / sizes)
    axes.errorbar(x, accuracy, errors, fmt="o-", color=INK, markersize=4, elinewidth=1)
    axes.set_ylim(0, 1.02)


def _axes(x: str, y: str) -> Axes:
    axes = Figure(figsize=(3.4, 2.9)).add_axes((0.2, 0.17, 0.76, 0.8))
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _uri(axes: Axes) -> str:
    svg = io.BytesIO()
    axes.figure.savefig(svg, format="svg", transparent=True, metadata={"Date": None})  # type: ignore[union-attr]
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
