"""Gathers an evaluation's sections and fills the template."""

from pathlib import Path
from typing import Any

import numpy as np
from firstlang.models.bundle.card import CAUTION
from firstlang.models.bundle.contents import Bundle
from firstlang.models.calibration.combiners import Vote
from firstlang.training.evaluation import statistics
from firstlang.training.evaluation.answers import Scored
from firstlang.training.evaluation.results import FIGURES, language_rows
from firstlang.training.evaluation.study import Study
from firstlang.training.report import plots
from firstlang.training.report.features import telling_features
from jinja2 import Environment, FileSystemLoader, StrictUndefined

MISTAKES = 8
EXCERPT = 240


def render_report(study: Study) -> str:
    evaluation = study.evaluation
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    templates.filters["figure"] = lambda value: f"{value:.3f}"
    templates.filters["signed"] = lambda value: f"{value:+.3f}"
    sections = [
        _section(part, track, scored, evaluation.bundle)
        for part, tracks in evaluation.parts.items()
        for track, scored in tracks.items()
    ]
    return templates.get_template("report.html").render(
        corpora=study.corpora,
        method=evaluation.method,
        provenance=evaluation.bundle.provenance,
        sections=sections,
        audits=study.audits,
        figure_names=FIGURES,
        resamples=statistics.RESAMPLES,
        caution=CAUTION,
    )


def _section(part: str, track: str, scored: Scored, bundle: Bundle) -> dict[str, Any]:
    covered = scored.candidates[scored.default][np.arange(len(scored.targets)), scored.targets]
    counts = np.bincount(scored.targets, minlength=len(scored.labels)).clip(1)
    coverage = np.bincount(scored.targets, covered, len(scored.labels)) / counts
    models = bundle.tracks[track].models if track in bundle.tracks else {}
    return {
        "part": part,
        "track": track,
        "scored": scored,
        "intervals": statistics.intervals(scored),
        "tests": statistics.paired_tests(scored),
        "languages": zip(language_rows(scored, scored.default)[1:], coverage, strict=True),
        "confusion": zip(scored.labels, scored.confusion(scored.default).tolist(), counts.tolist(), strict=True),
        "reliability": plots.reliability(scored),
        "by_length": plots.accuracy_by_length(scored),
        "votes": {
            name: plots.vote_by_size(model.combiner, len(model.members))
            for name, model in models.items()
            if isinstance(model.combiner, Vote) and len(model.combiner.order) > 1
        },
        "features": telling_features(bundle, track, scored.documents) if len(scored.inputs) == 1 else {},
        "mistakes": _surest_mistakes(scored),
    }


def _surest_mistakes(scored: Scored) -> list[dict[str, Any]]:
    probabilities = scored.probabilities[scored.default]
    wrong = np.flatnonzero(probabilities.argmax(axis=1) != scored.targets)
    mistakes = []
    for row in wrong[np.argsort(-probabilities[wrong].max(axis=1))[:MISTAKES]]:
        document = scored.documents[row]
        text = "" if scored.inputs[0] == "ivector" else getattr(document.sample, scored.inputs[0])
        mistakes.append(
            {
                "id": document.id,
                "true": scored.labels[scored.targets[row]],
                "predicted": scored.labels[probabilities[row].argmax()],
                "probability": probabilities[row].max(),
                "excerpt": text[:EXCERPT] + "…" * (len(text) > EXCERPT),
            }
        )
    return mistakes
