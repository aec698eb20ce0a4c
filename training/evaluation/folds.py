"""Where an evaluation put each document, so that another system can be run on the same split."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from firstlang.training.data.corpus import DEV, TEST, TRAIN, Corpus, Document
from firstlang.training.data.splitting import apart_from
from firstlang.training.evaluation.held_out import DEFAULT_FOLDS, FOLDS, Evaluation, outer_splits
from firstlang.training.run import Run


@dataclass(frozen=True)
class Placed:
    document: Document
    fold: str | None  # or its part; None where it only trains
    kept_from: list[str]  # the others whose training it is no part of, since they hold its author or a duplicate


def identity(document: Document) -> Hashable:
    """Survives the copies that scoring makes. An id alone may repeat."""
    return document.where, document.id, document.sample.text, document.sample.transcript


def split_of(corpus: Corpus, evaluation: Evaluation, folds: int | None, run: Run) -> list[Placed]:
    if FOLDS not in evaluation.parts:
        return _in_parts(corpus)
    documents = corpus.part(TRAIN, DEV).documents
    splits, _ = outer_splits(documents, folds or DEFAULT_FOLDS, run.seed, run.recipe.sources.train_only)
    given = ["|".join({documents[row].columns.get("fold", "") for row in split.held}) for split in splits]
    are_given = all(name and "|" not in name for name in given) and len(set(given)) == len(given)
    names = given if are_given else [str(number + 1) for number in range(len(splits))]
    fold: dict[int, str] = {}
    kept_from: list[list[str]] = [[] for _ in documents]
    for name, split in zip(names, splits, strict=True):
        fold |= dict.fromkeys(split.held.tolist(), name)
        for row in np.setdiff1d(np.arange(len(documents)), np.r_[split.train, split.held]):
            kept_from[row].append(name)
    return [Placed(document, fold.get(row), kept_from[row]) for row, document in enumerate(documents)]


def split_rows(split: Sequence[Placed]) -> list[list[Any]]:
    rows = ([(d := p.document).id, d.source, d.author, d.label, p.fold, " ".join(p.kept_from)] for p in split)
    return [["id", "source", "author", "l1", "fold", "kept_from"], *rows]


def _in_parts(corpus: Corpus) -> list[Placed]:
    dropped = {
        part: set(training) - set(apart_from(training, corpus.part(part).documents))
        for part, training in ((DEV, corpus.part(TRAIN).documents), (TEST, corpus.part(TRAIN, DEV).documents))
    }
    return [Placed(d, d.part, [part for part in dropped if d in dropped[part]]) for d in corpus.documents]
