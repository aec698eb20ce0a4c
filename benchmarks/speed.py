"""Speed and accuracy beside scikit-learn and fastText, in one run: python -m benchmarks.speed [PLOT.png]"""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import uvloop
from matplotlib.figure import Figure

from benchmarks import fast_text
from benchmarks.data import FIRSTLANG, KUPA, corpus_at, essays_of, print_table, text_of
from benchmarks.load import Server, load, posts, running
from benchmarks.timing import Predict, latencies, ours, timed
from benchmarks.twin import Twin
from firstlang.models.bundle.contents import Bundle
from firstlang.models.bundle.storage import load_bundle, save_bundle
from firstlang.models.sample import Sample
from firstlang.models.text.spaces import PAPER_SPACES
from firstlang.training.data.corpus import Corpus
from firstlang.training.ensemble.assembly import fit_bundle
from firstlang.training.evaluation.held_out import outer_splits
from firstlang.training.recipe import Recipe, load_recipe
from firstlang.training.run import Run

VOTE, DEFAULT, TWIN, FASTTEXT = "firstlang, vote of 15", "firstlang, default", "scikit-learn, vote of 15", "fastText"
STARTER = "firstlang, starter"
ALL_VOTE = Recipe.model_validate({"name": "vote15", "models": {"vote": {"voters": PAPER_SPACES}}})
LENGTH = 2000
HTTP_TURNS = 30  # of a second each


def over_http(servers: dict[str, Server], essays: Sequence[str]) -> dict[str, list[float]]:
    """Servers take turns, so that a busy spell hits them alike. The first turn only warms them up."""
    requests = posts(essays)
    turns = [
        {name: timed(uvloop.run, load(server.port, requests, 8, 1)) for name, server in servers.items()}
        for _ in range(1 + HTTP_TURNS)
    ][1:]
    rows = {}
    for name, server in servers.items():
        tallies, durations = zip(*(turn[name] for turn in turns), strict=True)
        seconds = np.concatenate([tally.seconds for tally in tallies])
        quantiles = 1000 * np.quantile(seconds, [0.5, 0.99])
        rows[name] = [len(seconds) / sum(durations), *quantiles, server.megabytes(), server.start_seconds]
    return rows


def cost_of_length(predict: Predict, essays: Sequence[str], longer: Sequence[str]) -> float:
    continued = dict(zip(essays, longer, strict=True))
    ms = latencies({"short": predict, "long": lambda essay: predict(continued[essay])}, essays)
    return ms["long"][0] / ms["short"][0]


def plot(path: Path, milliseconds: dict[str, np.ndarray], accuracy: dict[str, float]) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, (median, _) in milliseconds.items():
        axes.scatter(median, accuracy[name], s=60, color="#1f5f8b" if "firstlang" in name else "#9aa5ad")
        axes.annotate(name, (median, accuracy[name]), (0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Milliseconds for a 2,000-character essay", ylabel="Accuracy on KUPA-KEYS")
    axes.margins(0.22)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def fit_all(train: Corpus, settings: dict[str, Any]) -> dict[str, tuple[Any, float]]:
    texts, labels = [text_of(d) for d in train.documents], [d.label or "" for d in train.documents]
    return {
        VOTE: timed(fit_bundle, train, Run(ALL_VOTE)),
        DEFAULT: timed(fit_bundle, train, Run(load_recipe("default"))),
        TWIN: timed(Twin, texts, labels),
        FASTTEXT: timed(fast_text.FastText, texts, labels, settings),
    }


def systems_of(fitted: dict[str, tuple[Any, float]]) -> dict[str, Predict]:
    return {name: ours(model) if isinstance(model, Bundle) else model.predict for name, (model, _) in fitted.items()}


def main() -> None:
    corpus = corpus_at(KUPA)
    right: dict[str, list[bool]] = {}
    settings: dict[str, Any] = {}
    for split in outer_splits(corpus.documents, 5, 0)[0]:
        train, held = ([corpus.documents[i] for i in rows] for rows in (split.train, split.held))
        # Tuned once, on texts that later folds hold out, which can only flatter fastText.
        settings = settings or fast_text.tune([text_of(d) for d in train], [d.label or "" for d in train])
        for name, predict in systems_of(fit_all(corpus.with_documents(train), settings)).items():
            right.setdefault(name, []).extend(predict(text_of(d))["label"] == d.label for d in held)

    # Accuracy is on the essays as they are; every time is on essays of one length.
    train.sort(key=lambda document: document.label or "")  # so that an essay is continued in its own language
    longer_essays = [replace(d, sample=Sample(text)) for d, text in zip(train, essays_of(LENGTH, train), strict=True)]
    fitted = fit_all(corpus.with_documents(longer_essays), settings)
    systems, seconds = systems_of(fitted), {name: taken for name, (_, taken) in fitted.items()}
    systems[STARTER] = ours(load_bundle(None))
    essays = essays_of(LENGTH, held)
    ms, accuracy = latencies(systems, essays), {name: float(np.mean(values)) for name, values in right.items()}
    tenfold = cost_of_length(systems[DEFAULT], essays, essays_of(10 * LENGTH, held))
    rows = [[name, accuracy.get(name), *ms[name], seconds.get(name)] for name in systems]
    print_table("In one process", ["System", "Accuracy", "Median ms", "99th ms", "Training s"], rows)
    print(f"\nfastText's settings: {settings}")

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        joblib.dump(fitted[TWIN][0], f"{folder}/twin")
        uvicorn = [sys.executable, "-m", "uvicorn", "--factory", "--no-access-log", "benchmarks.twin:create_app"]
        servers = {TWIN: stack.enter_context(running(uvicorn, TWIN=f"{folder}/twin"))}
        for name, path in ((VOTE, f"{folder}/vote"), (DEFAULT, f"{folder}/default")):
            save_bundle(fitted[name][0], Path(path))
            servers[name] = stack.enter_context(running([*FIRSTLANG, "serve", "--bundle", path]))
        servers[STARTER] = stack.enter_context(running([*FIRSTLANG, "serve"]))
        http = over_http(servers, essays)
    header = ["System", "Requests a second", "Median ms", "99th ms", "Memory MB", "Start-up s"]
    print_table("Over HTTP: one worker, 8 connections", header, [[name, *row] for name, row in http.items()])

    ratios = [
        ["Vote: times faster than scikit-learn", ms[TWIN][0] / ms[VOTE][0]],
        ["Vote: times the requests a second", http[VOTE][0] / http[TWIN][0]],
        ["Vote: times faster to train", seconds[TWIN] / seconds[VOTE]],
        ["Starter: times fastText's time", ms[STARTER][0] / ms[FASTTEXT][0]],
        ["Default: times fastText's time", ms[DEFAULT][0] / ms[FASTTEXT][0]],
        ["Default: points more accurate than fastText", 100 * (accuracy[DEFAULT] - accuracy[FASTTEXT])],
        ["Default: times the time for ten times the text", tenfold],
    ]
    print_table("Ratios", ["Claim", "Measured"], ratios)
    if sys.argv[1:]:
        plot(Path(sys.argv[1]), {name: ms[name] for name in accuracy}, accuracy)


if __name__ == "__main__":
    main()
