"""A cohort is the people behind one or more tracks. Its members are fitted once, for all those tracks."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from firstlang.models.audio.embedder import Embedder
from firstlang.models.bundle.contents import log_prior
from firstlang.models.members.encoder import EncoderFeatures
from firstlang.models.members.gated.member import GatedScorer
from firstlang.models.members.group import Linear, Scorers
from firstlang.models.preparation import Preparation
from firstlang.models.pretrained import require_extra
from firstlang.models.sample import INPUTS, TRACKS
from firstlang.models.text.float16 import to_halves
from firstlang.models.text.table import WEIGHT_SCALE, NgramTable, Vocabulary
from firstlang.training.data.corpus import Corpus, Document, labelled_for
from firstlang.training.data.splitting import Split, assign_folds, splits_of
from firstlang.training.features.matrices import build_blocks
from firstlang.training.features.training_set import Rows, crop_rows, document_rows
from firstlang.training.members.kinds import members_of
from firstlang.training.members.solvers.job import Job, Weights
from firstlang.training.members.solvers.running import run_jobs
from firstlang.training.recipe import GatedSpec, Recipe

GATED_FOLDS = 8  # the network holds one of them out, for stopping and for its temperature


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    seed: int = 0
    jobs: int = -1
    voters: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)  # (track, vote), if chosen already

    @property
    def preparation(self) -> Preparation:
        return Preparation(self.recipe.mask_names, dict(self.recipe.cut.items()))


@dataclass
class Cohort:
    tracks: list[str]
    labels: tuple[str, ...]
    documents: list[Document]
    targets: np.ndarray
    rows: Rows
    held: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)  # member -> rows, their scores
    weights: dict[str, tuple[list[str], Weights]] = field(default_factory=dict)  # member -> blocks, weights
    gated: dict[str, GatedScorer] = field(default_factory=dict)
    vocabularies: dict[str, Vocabulary] = field(default_factory=dict)
    encoders: dict[str, EncoderFeatures] = field(default_factory=dict)

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.targets, minlength=len(self.labels)).tolist())

    def scorers(self, members: Collection[str]) -> Scorers:
        """Only these members' weights, as a bundle keeps them."""
        columns: dict[str, list[np.ndarray]] = {}
        linear = {}
        for name, (blocks, weights) in self.weights.items():
            if name in members:
                starts = {block: len(columns.setdefault(block, [])) * len(self.labels) for block in blocks}
                linear[name] = Linear(starts, tuple(weights.bias.tolist()))
                for block, matrix in zip(blocks, weights.by_block, strict=True):
                    columns[block].append(matrix)
        spaces: dict[str, dict[str, tuple[Vocabulary, np.ndarray]]] = {}
        dense = {}
        for block, matrices in columns.items():
            input, _, space = block.partition(":")
            if block in self.vocabularies:
                spaces.setdefault(input, {})[space] = (self.vocabularies[block], np.hstack(matrices))
            else:
                dense[block] = to_halves(np.hstack(matrices) * WEIGHT_SCALE)
        tables = {input: NgramTable.pack(weights) for input, weights in spaces.items()}
        gated = {name: network for name, network in self.gated.items() if name in members}
        return Scorers(len(self.labels), linear, tables, dense, self.encoders, gated)


def fit_cohorts(corpus: Corpus, run: Run, embedder: Embedder | None, only_half: int | None = None) -> list[Cohort]:
    same_people: dict[tuple, list[str]] = {}
    for track, labels in corpus.labels.items():
        documents, _ = labelled_for(track, labels, corpus.documents)
        if any(track in spec.tracks for spec in run.recipe.models.values()):
            uses_crops = embedder is not None and track == "ivector"
            same_people.setdefault((uses_crops, labels, tuple(documents)), []).append(track)

    cohorts = []
    for (uses_crops, labels, _), tracks in same_people.items():
        documents, targets = labelled_for(tracks[0], labels, corpus.documents)
        if embedder and uses_crops:
            rows = crop_rows(documents, embedder, run.recipe.folds, run.seed, only_half)
        else:
            inputs = tuple(name for name in INPUTS if any(name in TRACKS[track] for track in tracks))
            rows = document_rows(documents, inputs, run.preparation, run.recipe.folds, run.seed)
        cohorts.append(Cohort(tracks, labels, documents, targets, rows))
        _fit_linear(cohorts[-1], run)
        _fit_networks(cohorts[-1], run)
    return cohorts


def _fit_linear(cohort: Cohort, run: Run) -> None:
    recipe, rows = run.recipe, cohort.rows
    members = {m.name: m for t in cohort.tracks for spec in recipe.models.values() for m in members_of(spec, t, recipe)}
    names = dict.fromkeys(block for member in members.values() for group in member.groups for block in group)
    blocks = build_blocks(names, rows, recipe, run.jobs)
    cohort.vocabularies, cohort.encoders = blocks.vocabularies, blocks.encoders
    weighted = {name: weights for name, m in members.items() if (weights := m.block_weights(blocks.matrices))}
    longest_first = sorted(weighted, key=lambda name: -len(weighted[name]))
    jobs = [
        Job(
            learner=members[name].learner,
            blocks=[(blocks.matrices[block], weight) for block, weight in weighted[name].items()],
            targets=cohort.targets[rows.document],
            labels=len(cohort.labels),
            trainable=rows.trainable,
            whole=rows.whole,
            splits=[*rows.splits, Split(rows.final, np.zeros(0, int))],
            cost=recipe.cost,
            penalties=recipe.penalties,
            seed=run.seed,
        )
        for name in longest_first
    ]
    for name, outcome in zip(longest_first, run_jobs(jobs, recipe.gram_limit, run.jobs), strict=True):
        cohort.held[name] = rows.held, np.concatenate(outcome.held_scores)
        if outcome.weights:
            cohort.weights[name] = list(weighted[name]), outcome.weights


def _fit_networks(cohort: Cohort, run: Run) -> None:
    for name, spec in run.recipe.models.items():
        for track in cohort.tracks:
            if isinstance(spec, GatedSpec) and track in spec.tracks:
                require_extra("neural", f'the model "{name}"')
                _fit_network(cohort, name, spec, TRACKS[track][0], run.seed)


def _fit_network(cohort: Cohort, name: str, spec: GatedSpec, input: str, seed: int) -> None:
    from firstlang.training.members.gated.fitting import Texts, fit_gated

    strings = [reading.texts[input].string for reading in cohort.rows.readings]
    split = splits_of(cohort.documents, assign_folds(cohort.documents, GATED_FOLDS, seed))[0]
    train, held_out = (Texts([strings[i] for i in rows], cohort.targets[rows]) for rows in (split.train, split.held))
    network = fit_gated(input, train, held_out, log_prior(cohort.counts), spec.network, seed)
    held = np.flatnonzero(np.isin(cohort.rows.document, split.held))
    cohort.gated[f"{input}:{name}:network"] = network
    cohort.held[f"{input}:{name}:network"] = held, network.scores([strings[i] for i in held])
