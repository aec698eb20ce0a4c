"""Times calls and predictions within one process."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from firstlang.models.bundle.contents import Bundle
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import Sample

ROUNDS = 5
Predict = Callable[[str], dict[str, Any]]
Result = TypeVar("Result")


def ours(bundle: Bundle) -> Predict:
    predictor = Predictor(bundle)
    return lambda text: predictor.predict(Sample(text)).as_dict()


def timed(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def latencies(systems: dict[str, Predict], essays: Sequence[str]) -> dict[str, np.ndarray]:
    """The median of five rounds' medians, and the 99th percentile, in ms. Systems take turns, so noise hits all."""
    seconds: dict[str, list[list[float]]] = {name: [] for name in systems}
    for _ in range(ROUNDS):
        for name, predict in systems.items():
            seconds[name].append([timed(predict, essay)[1] for essay in essays])
    return {
        name: 1000 * np.array([np.median(np.median(s, axis=1)), np.quantile(s, 0.99)]) for name, s in seconds.items()
    }
