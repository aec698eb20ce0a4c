"""Training across corpora: which only train, and folds that hold the others out."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePath

import numpy as np

from firstlang.training.data.corpus import Document
from firstlang.training.data.readers.builtin import LEARNERS
from firstlang.training.data.splitting import Split, splits_of
from firstlang.training.progress import warn

LABELLED_BY, MODEL_LABELLED = "labelled_by", "model-labelled"  # a column of the tables that labelling writes
GIVEN_AWAY = 0.25  # of the errors of always naming the largest class are mended by knowing the source


def trains_only(documents: Sequence[Document], named: Sequence[str]) -> np.ndarray:
    """A mask. A source is named in full, or by its file or folder. The model-written corpus is never a test."""
    wanted = {name.casefold() for name in (LEARNERS, *named)}
    paths = {source: PurePath(source.casefold()) for source in {document.source for document in documents}}
    found = {source for source, path in paths.items() if wanted & {source.casefold(), path.name, path.stem}}
    return np.array([document.source in found for document in documents], bool)


def splits_beside(
    documents: Sequence[Document], always_train: np.ndarray, fold_of: Callable[[list[Document]], np.ndarray]
) -> list[Split]:
    """`fold_of` places the documents that may be held out; the rest train in every fold."""
    tested = np.flatnonzero(~always_train)
    folds = np.full(len(documents), -1)
    folds[tested] = np.unique(fold_of([documents[i] for i in tested.tolist()]), return_inverse=True)[1]
    return splits_of(documents, folds)[int(always_train.any()) :]


def labelling_notes(documents: Sequence[Document]) -> tuple[str, ...]:
    """For a card or a warning, where some labels are a model's guesses."""
    guessed = sum(document.columns.get(LABELLED_BY, "").startswith(MODEL_LABELLED) for document in documents)
    caveat = "so figures on them show agreement with that model, not accuracy"
    return (f"{guessed:,} of the {len(documents):,} texts are {MODEL_LABELLED}, {caveat}.",) if guessed else ()


def warn_if_labels_follow_source(documents: Sequence[Document], track: str) -> None:
    by_source: dict[str, Counter[str | None]] = {}
    for document in documents:
        by_source.setdefault(document.source, Counter())[document.label] += 1
    alone = sum(max(labels.values()) for labels in by_source.values()) / len(documents)
    chance = max(Counter(document.label for document in documents).values()) / len(documents)
    if alone - chance > GIVEN_AWAY * (1 - chance):
        warn(
            f"the {track} labels follow their source: the corpus alone gives accuracy {alone:.2f}, against "
            f'{chance:.2f}, so a model may learn the corpus and not the language. Test with `group_by="source"`, '
            "and set centre = true under [sources] in the recipe"
        )
