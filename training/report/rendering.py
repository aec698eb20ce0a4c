"""The pages of an evaluation and of a corpus's features."""

from collections.abc import Callable
from typing import Any

import numpy as np

from firstlang.models.sample import TEXT_INPUTS
from firstlang.training.evaluation import statistics
from firstlang.training.evaluation.answers import Scored
from firstlang.training.evaluation.comparing import LEFT_OUT
from firstlang.training.evaluation.figures import Json, surest_mistakes
from firstlang.training.evaluation.study import Study
from firstlang.training.patterns.survey import Survey
from firstlang.training.report import findings
from firstlang.training.report.pages import render_page

EXCERPT = 240
MOST_COLUMNS = 21  # of a matrix, on a printed page
Wording = Callable[[str], str]  # names a message's options as its reader knows them


def render_report(study: Study, wording: Wording = str) -> str:
    sections = [
        _section(part, track, scored, study.figures[part][track])
        for part, tracks in study.evaluation.parts.items()
        for track, scored in tracks.items()
    ]
    return render_page(
        "report.html",
        study=study,
        sections=sections,
        findings=findings,
        wording=wording,
        left_out=LEFT_OUT,
        resamples=statistics.RESAMPLES,
    )


def render_features(survey: Survey, wording: Wording = str) -> str:
    return render_page("features.html", survey=survey, wording=wording)


def _section(part: str, track: str, scored: Scored, figures: Json) -> dict[str, Any]:
    from firstlang.training.report import plots  # matplotlib is slow to load

    labels = len(scored.labels)
    confused = scored.confusion(scored.default) * (1 - np.eye(labels, dtype=int))
    inputs = [name for name in scored.inputs if name in TEXT_INPUTS]
    texts = [
        getattr(scored.documents[row].sample, inputs[0]) or "" if inputs else "" for row in surest_mistakes(scored)
    ]
    return {
        "part": part,
        "track": track,
        "figures": figures,
        "taken_for": [(scored.labels[row.argmax()], int(row.max())) for row in confused],
        "blocks": [block.tolist() for block in np.array_split(np.arange(labels), -(-labels // MOST_COLUMNS))],
        "reliability": plots.reliability(figures["reliability"]),
        "by_length": figures["by_length"][1:] and plots.accuracy_by_length(figures["by_length"]),
        "votes": {name: plots.vote_by_size(**vote) for name, vote in figures["votes"].items()},
        "excerpts": [text[:EXCERPT] + "…" * (len(text) > EXCERPT) for text in texts],
    }
