"""Who wrote what. A writer who is missed is on both sides of a split, and then the figures mean nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import median_high

from firstlang.models.errors import FirstlangError
from firstlang.training.data.account import Account, some
from firstlang.training.data.corpus import Document
from firstlang.training.data.inputs import Vectors
from firstlang.training.data.labels import FEWEST_AUTHORS
from firstlang.training.progress import say, warn

LabelOf = Callable[[Document], str]  # equal for two documents of one label; empty where there is none
Labels = dict[str, set[str]]  # of each author, id or other value
AGREEING = 0.8  # the share of names that keep their label, above which they may be the same people
FEWEST_REPEATED = 5


def with_checked_writers(documents: list[Document], label_of: LabelOf, account: Account) -> list[Document]:
    """Drops a guess at the writers that the data belies, and points to a column that looks like them."""
    authors = _labels_by((d.author, label_of(d)) for d in documents)
    if account.guessed_writer and authors:
        writers = Counter(label for labels in authors.values() for label in labels)
        if median_high(writers.values()) < FEWEST_AUTHORS:
            account.doubts.append(
                f"{account.guessed_writer} can't be the writers, since most labels have under {FEWEST_AUTHORS} of "
                "them. If they are, then the figures measure these people and not their languages"
            )
            documents, authors = [replace(document, author=None) for document in documents], {}
    if not authors or account.guessed_writer:
        for column in dict.fromkeys(key for document in documents for key in document.columns):
            if _looks_like_writer(documents, column, label_of):
                account.doubts.append(
                    f'the column "{column}" looks like the writer: its values repeat, each under one label. If it '
                    f'is, pass `author_column="{column}"`, or the figures will be too good'
                )
    return documents


def _looks_like_writer(documents: list[Document], column: str, label_of: LabelOf) -> bool:
    pairs = [(d.columns.get(column), label_of(d)) for d in documents]
    counts, labels = Counter(value for value, label in pairs if value and label), _labels_by(pairs)
    authors = _labels_by((d.columns.get(column), d.author or d.where) for d in documents)
    repeated = [value for value, count in counts.items() if count > 1 and len(authors[value]) > 1]
    languages = len({label for _, label in pairs if label})
    return (
        languages > 1
        and len(counts) >= FEWEST_AUTHORS * languages
        and len(repeated) >= FEWEST_REPEATED
        and sum(len(labels[value]) == 1 for value in repeated) >= 0.95 * len(repeated)
    )


@dataclass
class _Population:
    """Corpora whose authors' names mean the same people."""

    source: str
    labels: Labels = field(default_factory=dict)
    inputs: set[str] = field(default_factory=set)


def with_own_authors(corpora: Sequence[tuple[str, list[Document]]], label_of: LabelOf) -> list[list[Document]]:
    """Two corpora may both number their people from 0. Their labels tell whether they are the same people."""
    populations: list[_Population] = []
    scoped = []
    for source, documents in corpora:
        labels = _labels_by((d.author, label_of(d)) for d in documents)
        inputs = {name for document in documents for name in document.inputs}
        sharing = [other for other in populations if other.labels.keys() & labels.keys()]
        same = next((other for other in sharing if _agree(other.labels, labels)), None)
        if sharing:
            _tell_shared(source, same or sharing[0], labels, inputs, same is not None)
        if not populations or (sharing and not same):
            populations.append(same := _Population(source))
        own = same or populations[0]
        own.labels, own.inputs = labels | own.labels, own.inputs | inputs
        mark = "" if own is populations[0] else f" of {own.source}"
        scoped.append([replace(d, author=d.author + mark) if d.author and mark else d for d in documents])
    return scoped


def _tell_shared(source: str, other: _Population, labels: Labels, inputs: set[str], agree: bool) -> None:
    start = f"{source}: the authors {some([name for name in labels if name in other.labels])} are in an earlier corpus"
    if not agree:
        say(f"{start} under other labels, so they are other people.")
    elif inputs & other.inputs:
        warn(f"{start} under the same labels, so they are taken for the same people. If they are not, rename them")
    else:
        say(f"{start} under the same labels, so these are the same people's other inputs.")


def vectors_by_corpus(
    corpora: Sequence[tuple[str, list[Document]]], vectors: Vectors, label_of: LabelOf
) -> list[Vectors]:
    """An id that two corpora use for different people can't name one vector for both."""
    labels = [_labels_by((d.id, label_of(d)) for d in documents if d.id in vectors) for _, documents in corpora]
    inputs = [{name for document in documents for name in document.inputs} for _, documents in corpora]
    owned = [dict(vectors) for _ in corpora]
    for one, other in combinations(range(len(corpora)), 2):
        if not (shared := [id for id in labels[one] if id in labels[other]]):
            continue
        start = f"{corpora[one][0]} and {corpora[other][0]} both have the ids {some(shared)}"
        if _agree(labels[one], labels[other]):
            if inputs[one] == inputs[other]:
                warn(f"{start}, under the same labels, so both get their `ivectors`. If they differ, rename them")
        elif bool(inputs[one]) == bool(inputs[other]):
            raise FirstlangError(
                f"{start}, under different labels, so it is not clear whose `ivectors` are; "
                "give each corpus ids of its own, or put the vectors in an ivector column"
            )
        else:
            loser, owner = (one, other) if inputs[one] else (other, one)
            warn(f"{start}, under different labels. `ivectors` go to {corpora[owner][0]}, which has no other input")
            owned[loser] = {id: vector for id, vector in owned[loser].items() if id not in labels[owner]}
    return list(owned)


def _labels_by(pairs: Iterable[tuple[str | None, str]]) -> Labels:
    labels = defaultdict(set)
    for name, label in pairs:
        if name and label:
            labels[name].add(label)
    return labels


def _agree(one: Labels, other: Labels) -> bool:
    shared = one.keys() & other.keys()
    return sum(bool(one[name] & other[name]) for name in shared) > AGREEING * len(shared)
