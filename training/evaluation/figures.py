"""Every figure of one set of scored documents, as JSON. The terminal and the report show these and no others."""

from dataclasses import asdict
from typing import Any

import numpy as np

from firstlang.models.bundle.contents import Bundle
from firstlang.models.calibration.combiners import Vote
from firstlang.models.sample import TEXT_INPUTS
from firstlang.training.data.splitting import units
from firstlang.training.evaluation import metrics, statistics
from firstlang.training.evaluation.answers import Scored
from firstlang.training.evaluation.results import language_rows, source_rows
from firstlang.training.evaluation.statistics import Authors, Measure

MISTAKES = 8
LENGTH_BINS = 5
TESTED = ("accuracy", "log_loss")
Json = dict[str, Any]


def figures_of(scored: Scored, track: str, bundle: Bundle, seed: int) -> Json:
    authors = Authors(units(scored.documents), seed)
    measures = {model: _measures(scored, model) for model in scored.probabilities}
    models = {model: _model(scored, model) for model in measures}
    for model, own in measures.items():
        models[model]["intervals"] = {name: authors.interval(measure) for name, measure in own.items()}
        if model != scored.default:
            tests = {name: authors.difference(own[name], measures[scored.default][name]) for name in TESTED}
            models[model]["against_default"] = {name: asdict(test) for name, test in tests.items()}

    best, *rest = sorted(models, key=lambda model: (-models[model]["accuracy"], models[model]["log_loss"]))
    right, commonest = measures[best]["accuracy"], int(np.bincount(scored.targets).argmax())
    probabilities = scored.probabilities[scored.default]
    return {
        "documents": len(scored.documents),
        "authors": authors.count,
        "default": scored.default,
        "labels": list(scored.labels),
        "refused": scored.refused,
        "priors": asdict(scored.prior_figures),
        "best": {
            "model": best,
            "next": rest[0] if rest else None,
            "against_next": asdict(authors.difference(right, measures[rest[0]]["accuracy"])) if rest else None,
            "commonest": scored.labels[commonest],
            "against_commonest": asdict(authors.difference(right, statistics.mean(scored.targets == commonest))),
        },
        "models": models,
        # The rest are the default model's.
        "reliability": [
            {"confidence": confidence, "accuracy": accuracy, "documents": size}
            for confidence, accuracy, size in metrics.reliability(probabilities, scored.targets)
        ],
        "by_length": _by_length(scored),
        "votes": _votes(bundle, track),
        "mistakes": [
            {
                "id": scored.documents[row].id,
                "true": scored.labels[scored.targets[row]],
                "predicted": scored.labels[probabilities[row].argmax()],
                "probability": float(probabilities[row].max()),
            }
            for row in surest_mistakes(scored)
        ],
    }


def surest_mistakes(scored: Scored) -> list[int]:
    probabilities = scored.probabilities[scored.default]
    wrong = np.flatnonzero(probabilities.argmax(axis=1) != scored.targets)
    return wrong[np.argsort(-probabilities[wrong].max(axis=1), kind="stable")[:MISTAKES]].tolist()


def _covered(scored: Scored, model: str) -> np.ndarray:
    return scored.candidates[model][np.arange(len(scored.targets)), scored.targets]


def _measures(scored: Scored, model: str) -> dict[str, Measure]:
    probabilities, targets = scored.probabilities[model], scored.targets
    return {
        "accuracy": statistics.mean(probabilities.argmax(axis=1) == targets),
        "macro_f1": statistics.macro_f1(probabilities.argmax(axis=1), targets, len(scored.labels)),
        "log_loss": statistics.mean(metrics.losses(probabilities, targets)),
        "calibration_error": statistics.calibration_error(probabilities, targets),
        "coverage": statistics.mean(_covered(scored, model)),
    }


def _model(scored: Scored, model: str) -> Json:
    covered = np.bincount(scored.targets, _covered(scored, model), len(scored.labels)).tolist()
    result: Json = {
        **asdict(scored.figures[model]),
        "languages": {
            label: {"precision": precision, "recall": recall, "f1": f1, "documents": n, "coverage": hits / max(n, 1)}
            for (label, precision, recall, f1, n), hits in zip(language_rows(scored, model)[1:], covered, strict=True)
        },
        "confusion": scored.confusion(model).tolist(),
    }
    if rows := source_rows(scored, model)[1:]:
        keys = ("documents", "accuracy", "mean_recall", "confidence", "coverage")
        result["sources"] = {source: dict(zip(keys, values, strict=True)) for source, *values in rows}
    if model in scored.training_accuracy:
        result["training_accuracy"] = scored.training_accuracy[model]
    return result


def _by_length(scored: Scored) -> list[Json]:
    texts = [name for name in scored.inputs if name in TEXT_INPUTS]
    words = np.array([sum(len((getattr(d.sample, name) or "").split()) for name in texts) for d in scored.documents])
    right = scored.probabilities[scored.default].argmax(axis=1) == scored.targets
    # By length alone: among equally long texts, the corpus's order would make a trend.
    fifth = np.digitize(words, np.quantile(words, np.arange(1, LENGTH_BINS) / LENGTH_BINS))
    return [
        {"words": float(np.median(words[own])), "accuracy": float(right[own].mean()), "documents": int(own.sum())}
        for own in (fifth == number for number in np.unique(fifth))
        if texts
    ]


def _votes(bundle: Bundle, track: str) -> Json:
    return {
        name: {"size": len(model.members), "accuracies": list(model.combiner.accuracies)}
        for name, model in (bundle.tracks[track].models if track in bundle.tracks else {}).items()
        if isinstance(model.combiner, Vote) and len(model.combiner.order) > 1
    }
