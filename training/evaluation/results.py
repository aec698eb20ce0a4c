"""An evaluation as rows for tables."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from firstlang.models.bundle.strangers import mean_recall
from firstlang.training.data.corpus import DEV, TEST
from firstlang.training.evaluation import metrics
from firstlang.training.evaluation.answers import Scored
from firstlang.training.evaluation.folds import Placed, identity
from firstlang.training.evaluation.held_out import FOLDS, Evaluation
from firstlang.training.recipe import Recipe

FIGURES = ("Accuracy", "Macro-F1", "Log loss", "Calibration error", "Coverage")
NOT_NESTED = "CV is not nested, as in the paper: voters were chosen on the same predictions that it scores."
Rows = list[list[Any]]


def model_rows(scored: Scored) -> Rows:
    rows: Rows = [
        ["Model", *FIGURES],
        *([model, *astuple(figures)] for model, figures in scored.figures.items()),
    ]
    if scored.training_accuracy:
        rows = [
            [*rows[0], "Training accuracy"],
            *([*row, scored.training_accuracy.get(row[0])] for row in rows[1:]),
        ]
    return rows


def language_rows(scored: Scored, model: str) -> Rows:
    table = scored.confusion(model)
    columns = zip(scored.labels, metrics.precision_recall_f1(table).tolist(), table.sum(axis=1).tolist(), strict=True)
    return [
        ["Language", "Precision", "Recall", "F1", "Documents"],
        *([x, *values, n] for x, values, n in columns),
    ]


def source_rows(scored: Scored, model: str) -> Rows:
    """A row for each pooled corpus, where there are several."""
    rows: Rows = [["Source", "Documents", "Accuracy", "Mean recall", "Confidence", "Coverage"]]
    sources, probabilities = np.array([d.source for d in scored.documents]), scored.probabilities[model]
    right, covered = (
        probabilities.argmax(axis=1) == scored.targets,
        scored.candidates[model][np.arange(len(sources)), scored.targets],
    )
    for source, by_label in scored.recalls_by_source(model).items() if len(set(sources)) > 1 else ():
        own = sources == source
        accuracy, confidence, coverage = (float(x[own].mean()) for x in (right, probabilities.max(axis=1), covered))
        rows.append([source, int(own.sum()), accuracy, mean_recall(by_label), confidence, coverage])
    return rows


def table(evaluation: Evaluation, recipe: Recipe | None) -> tuple[Rows, str]:
    """The rows that the recipe asks for, and a note on them."""
    if recipe and recipe.table == "paper":
        return _rounded(paper_rows(evaluation, recipe)), NOT_NESTED
    rows: Rows = []
    for part, tracks in evaluation.parts.items():
        for track, scored in tracks.items():
            if recipe and recipe.table == "languages":
                for model, figures in scored.figures.items():
                    header, *body = language_rows(scored, model)
                    body.append(["Accuracy", None, None, figures.accuracy, len(scored.documents)])
                    rows = rows or [["Part", "Track", "Model", *header]]
                    rows += [[part, track, model, *row] for row in body]
            else:
                rows = rows or [["Part", "Track", "Model", *FIGURES]]
                rows += [[part, track, model, *astuple(figures)] for model, figures in scored.figures.items()]
    return _rounded(rows), f"From {evaluation.method}."


def paper_rows(evaluation: Evaluation, recipe: Recipe) -> Rows:
    """Accuracies, in the columns that the corpus has labels for."""
    accuracies = {
        part: {track: {m: f.accuracy for m, f in scored.figures.items()} for track, scored in tracks.items()}
        for part, tracks in evaluation.parts.items()
    }
    named = {
        "Dev": accuracies.get(DEV),
        "CV (not nested)": evaluation.not_nested,
        "Test": accuracies.get(TEST),
        "Outer folds": accuracies.get(FOLDS),
    }
    columns = {title: column for title, column in named.items() if column}
    tracks = [track for track in ("essay", "speech", "fusion") if track in evaluation.not_nested]
    return [
        ["Track", "System", *columns],
        *(
            [
                track,
                recipe.models[model].title or model,
                *(c.get(track, {}).get(model) for c in columns.values()),
            ]
            for track in tracks or evaluation.not_nested
            for model in evaluation.not_nested[track]
        ),
    ]


def prediction_rows(evaluation: Evaluation, split: Sequence[Placed]) -> Rows:
    """A row for each document and model, with a column for each label's probability, then the fold if it has one."""
    fold_of = {identity(placed.document): placed.fold for placed in split} if FOLDS in evaluation.parts else {}
    everything = [(part, track, s) for part, tracks in evaluation.parts.items() for track, s in tracks.items()]
    labels = list(dict.fromkeys(label for *_, scored in everything for label in scored.labels))
    rows: Rows = [["id", "part", "track", "model", "true", "predicted", *labels, *(["fold"] if fold_of else [])]]
    for part, track, scored in everything:
        for model, probabilities in scored.probabilities.items():
            for document, target, values in zip(scored.documents, scored.targets, probabilities, strict=True):
                by_label = dict(zip(scored.labels, values.tolist(), strict=True))
                outcome = [scored.labels[target], scored.labels[values.argmax()]]
                fold = [fold_of.get(identity(document))] if fold_of else []
                rows.append([document.id, part, track, model, *outcome, *map(by_label.get, labels), *fold])
    return rows


def _rounded(rows: Rows) -> Rows:
    return [[round(cell, 4) if isinstance(cell, float) else cell for cell in row] for row in rows]
