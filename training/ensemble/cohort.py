"""A cohort is the people behind one or more tracks. Its members are fitted once, for all those tracks."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import threadpool_limits

from firstlang.models.audio.embedder import Embedder
from firstlang.models.members.group import MemberGroup
from firstlang.models.members.names import VECTOR, Block
from firstlang.models.sample import INPUTS, TRACKS
from firstlang.models.text.float16 import to_halves
from firstlang.models.text.table import WEIGHT_SCALE, NgramTable, Vocabulary
from firstlang.training.data.corpus import Corpus, labelled_for
from firstlang.training.features import training_set
from firstlang.training.features.matrices import build_features
from firstlang.training.features.training_set import People, TrainingSet
from firstlang.training.members.kinds import learners_of
from firstlang.training.members.learner import Fitted
from firstlang.training.members.solvers.running import jobs_at_once
from firstlang.training.run import Run
from firstlang.training.threads import in_threads


@dataclass(frozen=True)
class Cohort:
    tracks: list[str]
    data: TrainingSet
    fitted: dict[str, Fitted]  # by member
    vocabularies: dict[Block, Vocabulary]

    def group(self, names: Collection[str]) -> MemberGroup:
        """Only these members, with the linear ones' weights side by side, as a bundle keeps them."""
        labels, members = len(self.data.people.labels), {}
        side_by_side: dict[Block, list[np.ndarray]] = {}
        for name, fitted in self.fitted.items():
            if name in names:
                columns = {block: len(side_by_side.setdefault(block, [])) * labels for block in fitted.weights}
                members[name] = replace(fitted.member, columns=columns) if columns else fitted.member  # type: ignore[type-var]
                for block, weights in fitted.weights.items():
                    side_by_side[block].append(weights)
        vector = side_by_side.pop(VECTOR, None)
        tables = {
            input: NgramTable.pack(
                {b.space: (self.vocabularies[b], np.hstack(w)) for b, w in side_by_side.items() if b.input == input}
            )
            for input in dict.fromkeys(block.input for block in side_by_side)
        }
        return MemberGroup(labels, members, tables, to_halves(np.hstack(vector) * WEIGHT_SCALE) if vector else None)


def fit_cohorts(corpus: Corpus, run: Run, embedder: Embedder | None, only_half: int | None = None) -> list[Cohort]:
    same_people: dict[tuple, list[str]] = {}
    for track, labels in corpus.labels.items():
        documents, _ = labelled_for(track, labels, corpus.documents)
        if documents and any(track in spec.tracks for spec in run.recipe.models.values()):
            uses_crops = embedder is not None and track == "ivector"
            same_people.setdefault((uses_crops, labels, tuple(documents)), []).append(track)

    cohorts = []
    for (uses_crops, labels, _), tracks in same_people.items():
        documents, targets = labelled_for(tracks[0], labels, corpus.documents)
        people = People(documents, labels, targets)
        if embedder and uses_crops:
            data = training_set.of_crops(people, embedder, run, only_half)
        else:
            inputs = tuple(name for name in INPUTS if any(name in TRACKS[track] for track in tracks))
            data = training_set.of_documents(people, inputs, run)
        cohorts.append(_fit_cohort(tracks, data, run))
    return cohorts


def _fit_cohort(tracks: list[str], data: TrainingSet, run: Run) -> Cohort:
    by_name = {x.name: x for t in tracks for model in run.recipe.models for x in learners_of(model, t, run.recipe)}
    features = build_features(dict.fromkeys(block for x in by_name.values() for block in x.blocks), data, run)
    longest_first = sorted(by_name.values(), key=lambda learner: -len(learner.blocks))
    spare = max(effective_n_jobs(run.jobs) // max(len(by_name), 1), 1)
    with threadpool_limits(spare, "blas"):
        fits = in_threads("fitting", lambda x: x.fit(data, features, run), longest_first, jobs_at_once(run.jobs))
    fitted = {learner.name: fit for learner, fit in zip(longest_first, fits, strict=True) if fit}
    own = {block: vocabulary for fit in fitted.values() for block, vocabulary in fit.vocabularies.items()}
    return Cohort(tracks, data, fitted, features.vocabularies | own)
