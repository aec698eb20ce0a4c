"""Two systems on the same documents: the difference between them, its interval and a test."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firstlang.training.data.account import some
from firstlang.training.data.splitting import units
from firstlang.training.evaluation import metrics, statistics
from firstlang.training.evaluation.held_out import Evaluation
from firstlang.training.evaluation.statistics import Authors, Difference
from firstlang.training.progress import warn

LEFT_OUT = {
    "no_prediction": "documents that it has no prediction for",
    "no_answer": "documents that it gave no label",
    "ambiguous_id": "documents whose id stands for several documents or answers",
    "unshared_label": "documents of a language that only one of the two knows",
    "not_scored": "of its predictions, which are for no document that was scored here",
}
FEWEST_FOR_PERFECT = 50


class Verdict(NamedTuple):
    label: str
    probability: float | None  # of the true label


class Rival(NamedTuple):
    """Another system's verdict on each scored document, or the key in `LEFT_OUT` of why there is none."""

    name: str
    part: str
    track: str
    verdicts: Sequence[Verdict | str]
    not_scored: Sequence[str]  # ids


@dataclass(frozen=True)
class Comparison:
    part: str
    track: str
    system: str
    other: str
    documents: int
    authors: int
    left_out: dict[str, int]
    accuracy: Difference
    macro_f1: Difference
    log_loss: Difference | None


def compare(evaluation: Evaluation, rival: Rival, seed: int) -> Comparison | None:
    """The evaluation's default model minus the rival. What only one of them answered is counted, and left out."""
    scored, ids = evaluation.parts[rival.part][rival.track], defaultdict(list)
    about = f"the comparison with {rival.name} on {rival.track} ({rival.part})"
    for document, verdict in zip(scored.documents, rival.verdicts, strict=True):
        if isinstance(verdict, str):
            ids[verdict].append(document.id)
    ids["not_scored"] += rival.not_scored
    for reason in (reason for reason in LEFT_OUT if ids[reason]):
        warn(f"{about} leaves out {len(ids[reason]):,} {LEFT_OUT[reason]}: {some(ids[reason])}")
    verdicts = {row: verdict for row, verdict in enumerate(rival.verdicts) if isinstance(verdict, Verdict)}
    if not (rows := list(verdicts)):
        return None

    places = {label: place for place, label in enumerate(scored.labels)}
    theirs = np.array([places.setdefault(verdict.label, len(places)) for verdict in verdicts.values()])
    probabilities, targets = scored.probabilities[scored.default][rows], scored.targets[rows]
    both, authors = (probabilities.argmax(axis=1), theirs), Authors(units(scored.documents)[rows], seed)
    if len(rows) >= FEWEST_FOR_PERFECT and (theirs == targets).all() and (both[0] != targets).any():
        warn(f"{rival.name} is right on every document; check that these are its predictions and not the true labels")
    log_loss = None
    if None not in (given := [verdict.probability for verdict in verdicts.values()]):
        losses = (metrics.losses(probabilities, targets), -np.log(np.array(given).clip(metrics.LEAST_PROBABILITY)))
        log_loss = authors.difference(*map(statistics.mean, losses))
    return Comparison(
        rival.part,
        rival.track,
        f"{evaluation.bundle.name} ({scored.default})",
        rival.name,
        len(rows),
        authors.count,
        {reason: len(ids[reason]) for reason in LEFT_OUT},
        authors.difference(*(statistics.mean(predicted == targets) for predicted in both)),
        authors.difference(*(statistics.macro_f1(predicted, targets, len(places)) for predicted in both)),
        log_loss,
    )
