"""Folds that never part an author's texts, or duplicates."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from firstlang.training.data.corpus import Document


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    held: np.ndarray


def units(documents: Sequence[Document]) -> np.ndarray:
    """A number for each document, shared with those that have its author or duplicate one of its inputs."""
    first_with: dict[Hashable, int] = {}
    links = [
        (row, first_with.setdefault(key, row))
        for row, document in enumerate(documents)
        for key in (document.author or document, *document.fingerprints.values())
    ]
    graph = sparse.coo_matrix((np.ones(len(links)), tuple(np.array(links).T)), shape=(len(documents),) * 2)
    return connected_components(graph, directed=False)[1]


def balanced_folds(groups: np.ndarray, strata: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. Whole groups, the largest first, go where their strata are scarcest."""
    groups, strata = (np.unique(values, return_inverse=True)[1] for values in (groups, strata))
    counts = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(counts, (groups, strata), 1)
    shares = counts / counts.sum(axis=0)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    filled, sizes = np.zeros((folds, counts.shape[1])), np.zeros(folds)
    fold_of = np.zeros(len(counts), int)
    for group in shuffled[np.argsort(-counts.sum(axis=1)[shuffled], kind="stable")]:
        fold_of[group] = fold = (filled @ shares[group] + 1e-9 * sizes).argmin()
        filled[fold] += counts[group]
        sizes[fold] += counts[group].sum()
    return fold_of[groups]


def assign_folds(documents: Sequence[Document], folds: int, seed: int) -> np.ndarray:
    """By `group_by` where it leaves two groups or more, else by author. There may be fewer than `folds`."""
    unit = units(documents)
    by_group = len({document.group for document in documents} - {None}) > 1
    groups = [f"g{d.group}" if by_group and d.group else f"u{u}" for d, u in zip(documents, unit, strict=True)]
    strata = [f"{document.inputs}{document.label}" for document in documents]
    return balanced_folds(np.array(groups), np.array(strata), folds, seed)


def splits_of(documents: Sequence[Document], fold_of: np.ndarray) -> list[Split]:
    """Whoever has a document in a fold is dropped from that fold's training."""
    unit = units(documents)
    held = [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]
    return [Split(np.flatnonzero(~np.isin(unit, unit[rows])), rows) for rows in held]


def apart_from(training: Sequence[Document], held: Sequence[Document]) -> list[Document]:
    unit = units([*training, *held])
    shared = np.isin(unit[: len(training)], unit[len(training) :])
    return [document for document, dropped in zip(training, shared, strict=True) if not dropped]
