"""Matches of traces, token for token. Each is worth its idf, shared among the labels that list it."""

from dataclasses import dataclass

import numpy as np

from firstlang.models.members.linear import LinearMember
from firstlang.models.members.names import Block
from firstlang.models.sample import text_inputs
from firstlang.models.text.spaces import NNC, parse_space
from firstlang.models.text.views import TOKEN
from firstlang.training.features.matrices import Features
from firstlang.training.features.ngrams import fit_vocabulary, vectorise
from firstlang.training.features.traces import traces_of, with_idf_of
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.members.learner import Fitted, Learner
from firstlang.training.progress import warn
from firstlang.training.recipe import Recipe
from firstlang.training.run import Run

MOST_TOKENS = 4  # longer traces seldom match, and each length costs a look-up for every token


@dataclass(frozen=True)
class TracesLearner(Learner):
    """It reads no label of the corpus, so its scores are out of fold as they are."""

    input: str

    @property
    def name(self) -> str:
        return f"{self.input}:traces"

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted | None:
        traces, labels = traces_of(run.recipe.traces, data.people.labels), len(data.people.labels)
        lengths = np.array([len(text.view(TOKEN)) for text in traces.texts], int)
        common, held = ([data.samples[row].texts[self.input] for row in rows] for rows in (data.common, data.held))
        weights, vocabularies, scores = {}, {}, np.zeros((len(held), labels))
        for length in np.intersect1d(lengths, np.arange(1, MOST_TOKENS + 1)):
            block, own = Block(self.input, f"token{length}.btr"), np.flatnonzero(lengths == length)
            space, fragments = parse_space(block.space), [traces.texts[i] for i in own]
            vocabulary = with_idf_of(space, fit_vocabulary(space, fragments, 1), common, 0)
            listed = (
                vectorise(space._replace(weighting=NNC), vocabulary, fragments).T @ np.eye(labels)[traces.targets[own]]
                > 0
            )
            weights[block], vocabularies[block] = (
                (listed / listed.sum(axis=1, keepdims=True)).astype(np.float32),
                vocabulary,
            )
            scores += vectorise(space, vocabulary, held) @ weights[block]
        if not weights:
            warn("left out the traces: none is listed for a label of this corpus")
            return None
        return Fitted(LinearMember((0.0,) * labels), scores, weights, vocabularies)


def trace_matches(track: str, recipe: Recipe) -> list[Learner]:
    return [TracesLearner(input) for input in text_inputs(track)]
