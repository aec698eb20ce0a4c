"""The feature matrices that a cohort's members read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from firstlang.models.caching import cached
from firstlang.models.members import encoder
from firstlang.models.members.group import is_encoder
from firstlang.models.pretrained import REVISIONS
from firstlang.models.sample import IVECTOR
from firstlang.models.text.spaces import parse_space
from firstlang.models.text.table import Vocabulary
from firstlang.training.features.ngrams import fit_vocabulary, vectorise
from firstlang.training.features.training_set import Rows
from firstlang.training.progress import task, warn
from firstlang.training.recipe import Recipe
from joblib import Parallel, delayed


@dataclass(frozen=True)
class Blocks:
    matrices: dict[str, Any] = field(default_factory=dict)  # (rows, features): CSR for n-grams, else dense
    vocabularies: dict[str, Vocabulary] = field(default_factory=dict)
    encoders: dict[str, encoder.EncoderFeatures] = field(default_factory=dict)  # by input


def build_blocks(names: Collection[str], rows: Rows, recipe: Recipe, jobs: int) -> Blocks:
    blocks = Blocks()
    spaces = [name for name in names if name != IVECTOR and not is_encoder(name)]
    threads = Parallel(jobs, require="sharedmem", return_as="generator")
    with task("features", len(spaces)) as advance:
        built = threads(delayed(_ngrams)(name, rows, recipe) for name in spaces)
        for name, (vocabulary, matrix) in zip(spaces, built, strict=True):
            if matrix.shape[1]:
                blocks.vocabularies[name], blocks.matrices[name] = vocabulary, matrix
            advance()
    if empty := [name for name in spaces if name not in blocks.matrices]:
        warn(f"left out {', '.join(empty)}: the texts are too short to share such n-grams")
    if IVECTOR in names:
        blocks.matrices[IVECTOR] = np.array([reading.vector for reading in rows.readings])
    for name in filter(is_encoder, names):
        input = name.partition(":")[0]
        raw = encodings(recipe.encoder, [reading.texts[input].string for reading in rows.readings])
        fitted = raw[: rows.trainable]
        scaling = encoder.EncoderFeatures(recipe.encoder, fitted.mean(axis=0), fitted.std(axis=0) + np.float32(1e-6))
        blocks.encoders[input], blocks.matrices[name] = scaling, scaling.scale(raw)
    return blocks


def encodings(name: str, strings: Sequence[str]) -> np.ndarray:
    kind = f"{name}@{REVISIONS[name]} windows {encoder.WINDOW} to {encoder.MAX_CHARACTERS}"
    found = []
    with task(name, len(strings)) as advance:
        for string in strings:
            found.append(cached(kind, string.encode(), partial(encoder.encode, name, string)))
            advance()
    return np.array(found)


def _ngrams(name: str, rows: Rows, recipe: Recipe) -> tuple[Vocabulary, Any]:
    input, _, space_name = name.partition(":")
    space, texts = parse_space(space_name), [reading.texts[input] for reading in rows.readings]
    vocabulary = fit_vocabulary(space, texts[: rows.trainable], recipe.min_df, recipe.max_features, recipe.idf_offset)
    return vocabulary, vectorise(space, vocabulary, texts)
