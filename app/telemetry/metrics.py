"""Prometheus metrics. With PROMETHEUS_MULTIPROC_DIR set, each scrape sums all workers."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

from firstlang.models.llm.client import Call
from firstlang.models.prediction import Prediction
from firstlang.models.sample import TEXT_INPUTS, Sample

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_CALL_SECONDS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120)
_CONFIDENCE = tuple(tenth / 10 for tenth in range(1, 11))
_CHARACTERS = (30, 100, 300, 1000, 2000, 3000, 10_000, 30_000, 100_000)
_SPEECH = (2, 5, 10, 20, 30, 60, 120, 300)


class Metrics:
    def __init__(self, bundle: str) -> None:
        self._registry = registry = CollectorRegistry()

        # `labels` validates and locks on every call; the label values here are few, so each is looked up once.
        def counter(name: str, meaning: str, *labels: str) -> Callable[..., Any]:
            return cache(Counter(name, meaning, labels, "firstlang", registry=registry).labels)

        def histogram(name: str, meaning: str, buckets: tuple, label: str) -> Callable[..., Any]:
            return cache(Histogram(name, meaning, [label], "firstlang", registry=registry, buckets=buckets).labels)

        self._requests = counter("requests", "Requests answered", "route", "status")
        self._predictions = counter("predictions", "Predictions made, each batch item too", "track", "model")
        self._warnings = counter("warnings", "Warnings given", "code")
        self._latency = histogram("request_seconds", "Time to answer", _SECONDS, "route")
        self._confidence = histogram("confidence", "Probability of the likeliest label", _CONFIDENCE, "track")
        self._characters = histogram("input_characters", "Length of each text", _CHARACTERS, "input")
        self._speech = histogram("input_seconds", "Speech in each recording", _SPEECH, "input")
        self._calls = counter("llm_calls", "Calls to the language model, each retry too", "outcome")
        self._tokens = counter("llm_tokens", "Tokens that the language model reported", "kind")
        self._call_seconds = histogram("llm_call_seconds", "Time of each call", _CALL_SECONDS, "outcome")
        self._fallbacks = Counter("firstlang_llm_fallbacks", "Answers given in its place", registry=registry)
        in_service = Gauge(
            "firstlang_bundle_info",
            "The bundle in service",
            ["bundle"],
            registry=registry,
            multiprocess_mode="livemax",
        )
        in_service.labels(bundle).set(1)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        if status != 503:  # a flood of instant refusals would make an overloaded server look quick
            self._latency(route).observe(seconds)

    def count_prediction(self, samples: Sequence[Sample], prediction: Prediction) -> None:
        self._predictions(prediction.track, prediction.model).inc()
        self._confidence(prediction.track).observe(prediction.probabilities[prediction.label])
        for sample in samples:
            for name in TEXT_INPUTS:
                if (text := getattr(sample, name)) is not None:
                    self._characters(name).observe(len(text))
            if sample.seconds is not None:
                self._speech("audio").observe(sample.seconds)
        for warning in prediction.warnings:
            self._warnings(warning.code).inc()
            if warning.code == "llm_unavailable":
                self._fallbacks.inc()

    def count_call(self, call: Call) -> None:
        outcome = "failed" if call.failed else "answered"
        self._calls(outcome).inc()
        self._call_seconds(outcome).observe(call.seconds)
        self._tokens("input").inc(call.input_tokens)
        self._tokens("output").inc(call.output_tokens)

    def exposition(self) -> bytes:
        if not os.environ.get(SHARED_FOLDER):
            return generate_latest(self._registry)
        workers = CollectorRegistry()
        multiprocess.MultiProcessCollector(workers)
        return generate_latest(workers)


def retire(worker: int) -> None:
    """Withdraws the gauge of the worker with this process id; its counts stay."""
    if os.environ.get(SHARED_FOLDER):
        multiprocess.mark_process_dead(worker)
