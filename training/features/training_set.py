"""The rows that members are fitted on and judged on: documents, their shortened copies, or crops."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from firstlang.models.audio.embedder import Embedder
from firstlang.models.bundle.contents import log_prior
from firstlang.models.errors import FirstlangError
from firstlang.models.preparation import Preparation, PreparedSample
from firstlang.models.sample import TEXT_INPUTS, Sample
from firstlang.models.vectors import unit_length
from firstlang.training.data.corpus import Document
from firstlang.training.data.recordings import CROP_SECONDS
from firstlang.training.data.sources import splits_beside, trains_only
from firstlang.training.data.splitting import Split, assign_folds
from firstlang.training.run import Run

MOST_SHORTENED = 2000
FEWEST_WORDS = 3


@dataclass(frozen=True)
class People:
    """The documents of one cohort, and each one's place among the labels."""

    documents: list[Document]
    labels: tuple[str, ...]
    targets: np.ndarray

    @cached_property
    def sources(self) -> np.ndarray:
        return np.array([document.source for document in self.documents])

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.targets, minlength=len(self.labels)).tolist())


@dataclass(frozen=True)
class TrainingSet:
    people: People
    samples: list[PreparedSample]  # one for each row
    document: np.ndarray  # each row's place among the documents
    trainable: int  # only the first so many rows are ever fitted on
    whole: np.ndarray  # marks the rows like those that users send; the other held rows are shortened
    splits: list[Split]  # the inner folds, which all members share
    final: np.ndarray  # the rows that the saved members are fitted on
    fold: np.ndarray  # each row's inner fold
    common: np.ndarray  # the rows that every member is fitted on
    for_strangers: bool = False  # some sources only train, so the models are normalised on the others

    @property
    def log_prior(self) -> np.ndarray:
        return log_prior((1,) * len(self.people.labels) if self.for_strangers else self.people.counts)

    def only_common(self) -> "TrainingSet":
        """For a member that learns from the training-only sources alone: one fit then serves every fold."""
        return replace(self, splits=[Split(self.common, self.held)], final=self.common) if self.for_strangers else self

    @cached_property
    def targets(self) -> np.ndarray:
        return self.people.targets[self.document]

    @cached_property
    def held(self) -> np.ndarray:
        """The rows of each fold in turn: the order of every member's out-of-fold scores."""
        return np.concatenate([split.held for split in self.splits])

    def centred_targets(self) -> np.ndarray:
        """One-hot, less the mean of the row's own source, so that no ridge learns which corpus a text is from."""
        wanted = np.eye(len(self.people.labels), dtype=np.float32)[self.targets]
        return centred_within(wanted, self.people.sources[self.document], np.arange(len(wanted)) < self.trainable)

    def strings(self, input: str, rows: Sequence[int] | np.ndarray) -> list[str]:
        return [self.samples[row].texts[input].string for row in rows]


def centred_within(values: np.ndarray, sources: np.ndarray, counted: np.ndarray | bool = True) -> np.ndarray:
    centred = values.copy()
    for source in np.unique(sources):
        centred[sources == source] -= values[(sources == source) & counted].mean(axis=0)
    return centred


def of_documents(people: People, inputs: tuple[str, ...], run: Run) -> TrainingSet:
    documents, preparation = people.documents, run.preparation
    samples = [document.sample.only(inputs) for document in documents]
    count, copied = len(samples), np.zeros(0, int)
    always_train = trains_only(documents, run.recipe.sources.train_only)
    always_train &= not always_train.all()  # something has to calibrate
    fold_of, splits = _inner_splits(documents, always_train, run)
    if set(inputs) & set(TEXT_INPUTS):
        copied = np.sort(np.random.default_rng(run.seed).permutation(np.flatnonzero(~always_train))[:MOST_SHORTENED])
    restricted = always_train.any() and run.recipe.sources.others_train is not None
    samples += [_shortened(documents[i], inputs, preparation) for i in copied]
    document = np.concatenate([np.arange(count), copied])
    return TrainingSet(
        people,
        samples=[preparation.prepare(sample, run.services) for sample in samples],
        document=document,
        trainable=count,
        whole=np.arange(len(samples)) < count,
        splits=[Split(split.train, np.flatnonzero(np.isin(document, split.held))) for split in splits],
        final=np.arange(count),
        fold=fold_of[document],
        common=np.flatnonzero(always_train) if restricted else np.arange(count),
        for_strangers=bool(always_train.any()),
    )


def of_crops(people: People, embedder: Embedder, run: Run, only_half: int | None) -> TrainingSet:
    """Crops are fitted on. A half is judged by a fit on other speakers' other half, so on other words."""
    recordings = [(i, d.recording) for i, d in enumerate(people.documents) if d.recording]
    crops = [(i, h, CROP_SECONDS, crop) for i, r in recordings for h in (0, 1) for crop in r.crops[h]]
    halves = [(i, h, r.seconds / 2, r.halves[h]) for i, r in recordings for h in (0, 1)]
    document, half, seconds, moments = map(np.array, zip(*crops, *halves, strict=True))
    is_crop = np.arange(len(half)) < len(crops)
    judged = ~is_crop | (np.diff(half, prepend=1) != 0)  # each half's first crop is its shortened copy
    fold_of, splits = _inner_splits(people.documents, np.zeros(len(people.documents), bool), run)
    vectors = unit_length(embedder.project(moments))
    return TrainingSet(
        people,
        samples=[PreparedSample({}, vector, length) for vector, length in zip(vectors, seconds, strict=True)],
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
        common=np.arange(len(crops)),
    )


def _inner_splits(documents: Sequence[Document], always_train: np.ndarray, run: Run) -> tuple[np.ndarray, list[Split]]:
    def folds(tested: list[Document]) -> np.ndarray:
        by_source = always_train.any() and len({document.source for document in tested}) > 1
        return np.array([d.source for d in tested]) if by_source else assign_folds(tested, run.recipe.folds, run.seed)

    splits, fold_of = splits_beside(documents, always_train, folds), np.full(len(documents), -1)
    for fold, split in enumerate(splits):
        fold_of[split.held] = fold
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
    return replace(sample, **starts)  # type: ignore[arg-type]
