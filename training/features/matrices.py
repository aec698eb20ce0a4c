"""The feature matrices that a cohort's members share."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from firstlang.models.members.names import VECTOR, Block
from firstlang.models.text.spaces import parse_space
from firstlang.models.text.table import Vocabulary
from firstlang.training.features.ngrams import fit_vocabulary, vectorise
from firstlang.training.features.traces import traces_of, with_idf_of
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.progress import warn
from firstlang.training.recipe import Recipe
from firstlang.training.run import Run
from firstlang.training.threads import in_threads


@dataclass(frozen=True)
class Features:
    matrices: dict[Block, Any] = field(default_factory=dict)  # (rows, features): CSR for n-grams, dense for a vector
    vocabularies: dict[Block, Vocabulary] = field(default_factory=dict)


def build_features(blocks: Collection[Block], data: TrainingSet, run: Run) -> Features:
    features, spaces = Features(), [block for block in blocks if block != VECTOR]
    built = in_threads("features", lambda block: _ngrams(block, data, run.recipe), spaces, run.jobs)
    for block, (vocabulary, matrix) in zip(spaces, built, strict=True):
        if matrix.shape[1]:
            features.vocabularies[block], features.matrices[block] = vocabulary, matrix
    if empty := [str(block) for block in spaces if block not in features.matrices]:
        warn(f"left out {', '.join(empty)}: the texts are too short to share such n-grams")
    if VECTOR in blocks:
        features.matrices[VECTOR] = np.array([sample.vector for sample in data.samples])
    return features


def _ngrams(block: Block, data: TrainingSet, recipe: Recipe) -> tuple[Vocabulary, Any]:
    space, texts = parse_space(block.space), [sample.texts[block.input] for sample in data.samples]
    rows = data.common if recipe.sources.others_train == () else range(data.trainable)  # all that any member reads
    counted = [texts[row] for row in rows]
    if recipe.bayes.traces and block.space in recipe.bayes.spaces:  # a trace's n-grams are kept, however rare
        counted += traces_of(recipe.traces, data.people.labels).texts * recipe.min_df
    vocabulary = fit_vocabulary(space, counted, recipe.min_df, recipe.max_features, recipe.idf_offset)
    if len(counted) > len(rows):
        vocabulary = with_idf_of(space, vocabulary, counted[: len(rows)], recipe.idf_offset)
    return vocabulary, vectorise(space, vocabulary, texts)
