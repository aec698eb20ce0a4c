"""A ridge fitted on short pieces of the texts, so that it can't lean on a few loud n-grams of each."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from firstlang.models.members.linear import LinearMember
from firstlang.models.members.names import Block
from firstlang.models.sample import text_inputs
from firstlang.models.text.spaces import parse_space
from firstlang.models.text.views import analyse
from firstlang.training.data.splitting import Split
from firstlang.training.features.matrices import Features
from firstlang.training.features.ngrams import vectorise
from firstlang.training.features.traces import traces_of
from firstlang.training.features.training_set import TrainingSet, centred_within
from firstlang.training.members.bayes import balanced
from firstlang.training.members.learner import Fitted, Learner
from firstlang.training.members.solvers.job import Job
from firstlang.training.members.solvers.running import solve
from firstlang.training.recipe import Chunks, Recipe
from firstlang.training.run import Run

TRACES = -1  # the row of a chunk that is made of traces; those train in every fold


@dataclass(frozen=True)
class ChunksLearner:
    input: str
    settings: Chunks

    @property
    def name(self) -> str:
        return f"{self.input}:chunks"

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(Block(self.input, space) for space in self.settings.spaces)

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted | None:
        shares = {block: self.settings.spaces[block.space] for block in self.blocks if block in features.matrices}
        if not shares:
            return None
        strings, row, targets = self._chunks(data, run)
        texts, labels = [analyse(string) for string in strings], len(data.people.labels)
        wanted = self._wanted(data, row, targets, run)

        # The job's rows are the chunks, then the held rows, which are scored whole.
        def matrix(block: Block) -> sparse.csr_matrix:
            chunks = vectorise(parse_space(block.space), features.vocabularies[block], texts)
            return sparse.vstack([chunks, features.matrices[block][data.held]], "csr")

        ends = len(texts) + np.cumsum([len(split.held) for split in data.splits])
        splits = [
            Split(np.flatnonzero(np.isin(row, split.train) | (row == TRACES)), np.arange(end - len(split.held), end))
            for split, end in zip(data.splits, ends, strict=True)
        ]
        job = Job(
            learner="ridge",
            blocks=[(matrix(block), share / sum(shares.values())) for block, share in shares.items()],
            targets=np.r_[targets, data.targets[data.held]],
            labels=labels,
            trainable=len(texts),
            whole=np.r_[np.zeros(len(texts), bool), data.whole[data.held]],
            splits=[*splits, Split(np.arange(len(texts)), np.zeros(0, int))],
            cost=run.recipe.cost,
            penalties=(self.settings.penalty,),
            seed=run.seed,
            wanted=np.r_[wanted, np.zeros((len(data.held), labels), np.float32)],
        )
        outcome = solve(job, run.recipe.gram_limit)
        weights = dict(zip(shares, outcome.weights.by_block, strict=True))
        return Fitted(LinearMember(tuple(outcome.weights.bias.tolist())), np.concatenate(outcome.held_scores), weights)

    def _chunks(self, data: TrainingSet, run: Run) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Each one's text, the row that it is from, and its target."""
        wholes = list(zip(data.strings(self.input, data.final), data.final, data.targets[data.final], strict=True))
        if self.settings.traces:
            traces, rng = traces_of(run.recipe.traces, data.people.labels), np.random.default_rng(run.seed)
            for target in np.unique(traces.targets):
                shuffled = rng.permutation(np.flatnonzero(traces.targets == target))
                wholes.append((" ".join(traces.texts[i].string for i in shuffled), TRACES, target))
        chunks = [(piece, row, target) for text, row, target in wholes for piece in pieces(text, self.settings.words)]
        strings, rows, targets = zip(*chunks, strict=True)
        return list(strings), np.array(rows), np.array(targets)

    def _wanted(self, data: TrainingSet, row: np.ndarray, targets: np.ndarray, run: Run) -> np.ndarray:
        labels = len(data.people.labels)
        scale = balanced(data.targets[data.common], labels).max(axis=0)
        wanted = np.diag(np.where(scale > 0, scale, 1))[targets]
        if not run.recipe.sources.centre:
            return wanted
        return centred_within(wanted, np.where(row == TRACES, "(traces)", data.people.sources[data.document[row]]))


def pieces(text: str, size: int) -> list[str]:
    """Of equal length, and as near to `size` words as that allows."""
    words = text.split(" ")
    count = max(round(len(words) / size), 1)
    return [" ".join(words[len(words) * i // count : len(words) * (i + 1) // count]) for i in range(count)]


def ridge_on_chunks(track: str, recipe: Recipe) -> list[Learner]:
    return [ChunksLearner(input, recipe.chunks) for input in text_inputs(track)]
