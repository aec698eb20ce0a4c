"""The rows that members are fitted on and judged on: documents, their shortened copies, or crops."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from firstlang.models.audio.embedder import Embedder
from firstlang.models.errors import FirstlangError
from firstlang.models.preparation import Preparation, Reading
from firstlang.models.sample import TEXT_INPUTS, Sample
from firstlang.models.vectors import unit_length
from firstlang.training.data.corpus import Document
from firstlang.training.data.recordings import CROP_SECONDS
from firstlang.training.data.splitting import Split, assign_folds, splits_of

MOST_SHORTENED = 2000
FEWEST_WORDS = 3


@dataclass(frozen=True)
class Rows:
    readings: list[Reading]
    document: np.ndarray  # each row's place among the documents
    trainable: int  # only the first so many are ever fitted on
    whole: np.ndarray  # rows like those that users send; the other held rows are shortened
    splits: list[Split]
    final: np.ndarray  # what the saved members are fitted on
    fold: np.ndarray  # each row's inner fold

    @property
    def held(self) -> np.ndarray:
        return np.concatenate([split.held for split in self.splits])


def document_rows(
    documents: Sequence[Document], inputs: tuple[str, ...], preparation: Preparation, folds: int, seed: int
) -> Rows:
    samples = [document.sample.only(inputs) for document in documents]
    count, copied = len(samples), np.zeros(0, int)
    if set(inputs) & set(TEXT_INPUTS):
        copied = np.sort(np.random.default_rng(seed).permutation(count)[:MOST_SHORTENED])
    samples += [_shortened(documents[i], inputs, preparation) for i in copied]
    document = np.concatenate([np.arange(count), copied])
    fold_of, splits = _inner_splits(documents, folds, seed)
    return Rows(
        readings=[preparation.read(sample) for sample in samples],
        document=document,
        trainable=count,
        whole=np.arange(len(samples)) < count,
        splits=[Split(split.train, np.flatnonzero(np.isin(document, split.held))) for split in splits],
        final=np.arange(count),
        fold=fold_of[document],
    )


def crop_rows(documents: Sequence[Document], embedder: Embedder, folds: int, seed: int, only_half: int | None) -> Rows:
    """Crops are fitted on. A half is judged by a fit on other speakers' other half, so on other words."""
    recordings = [(i, d.recording) for i, d in enumerate(documents) if d.recording]
    crops = [(i, h, CROP_SECONDS, crop) for i, r in recordings for h in (0, 1) for crop in r.crops[h]]
    halves = [(i, h, r.seconds / 2, r.halves[h]) for i, r in recordings for h in (0, 1)]
    document, half, seconds, moments = map(np.array, zip(*crops, *halves, strict=True))
    is_crop = np.arange(len(half)) < len(crops)
    judged = ~is_crop | (np.diff(half, prepend=1) != 0)  # each half's first crop is its shortened copy
    fold_of, splits = _inner_splits(documents, folds, seed)
    vectors = unit_length(embedder.project(moments))
    return Rows(
        readings=[Reading({}, vector, length, {}) for vector, length in zip(vectors, seconds, strict=True)],
        document=document,
        trainable=len(crops),
        whole=~is_crop,
        splits=[
            Split(
                np.flatnonzero(np.isin(document, split.train) & is_crop & (half != h)),
                np.flatnonzero(np.isin(document, split.held) & judged & (half == h)),
            )
            for split in splits
            for h in (0, 1)
        ],
        final=np.flatnonzero(is_crop if only_half is None else is_crop & (half == only_half)),
        fold=fold_of[document],
    )


def _inner_splits(documents: Sequence[Document], folds: int, seed: int) -> tuple[np.ndarray, list[Split]]:
    fold_of = assign_folds(documents, folds, seed)
    splits = splits_of(documents, fold_of)
    if not all(len(split.train) for split in splits):
        raise FirstlangError(
            "a fold leaves nothing to train on: its authors or duplicates span the whole corpus; "
            "check `author_column` and `group_by`"
        )
    return fold_of, splits


def _shortened(document: Document, inputs: tuple[str, ...], preparation: Preparation) -> Sample:
    """Each text's first words. Their number depends on the text alone, so an encoder's cache finds it again."""
    sample = document.sample.only(inputs)
    texts = [name for name in inputs if name in TEXT_INPUTS]
    share = document.fingerprints[texts[0]] / 2**64
    starts = {}
    for name in texts:
        words = preparation.string(name, getattr(sample, name)).split(" ")
        starts[name] = " ".join(words[: round(FEWEST_WORDS * (0.6 * len(words) / FEWEST_WORDS) ** share)])
    return replace(sample, encodings={}, **starts)  # type: ignore[arg-type]
