"""SVMs and ridges on the shared features, and which of them a track has."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from firstlang.models.errors import FirstlangError
from firstlang.models.members.linear import LinearMember
from firstlang.models.members.names import VECTOR, Block, Voter
from firstlang.models.sample import IVECTOR, TRACK_OF, TRACKS, TRANSCRIPT, text_inputs
from firstlang.models.text.spaces import WORD_COUNTS, parse_space
from firstlang.models.text.views import VIEWS
from firstlang.training.data.splitting import Split
from firstlang.training.features.matrices import Features
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.members.learner import Fitted, Learner
from firstlang.training.members.solvers.job import Job, Outcome
from firstlang.training.members.solvers.running import solve
from firstlang.training.recipe import Recipe
from firstlang.training.run import Run

Method = Literal["svm", "ridge", "baseline"]
EARLY = {"speech": "transcript:rchar6+ivector", "fusion": "text:rchar6+transcript:char6+ivector"}


@dataclass(frozen=True)
class LinearLearner:
    name: str
    method: Method
    # Each group weighs the same in a ridge, whatever its number of blocks. For the rest, each block weighs 1.
    groups: tuple[tuple[Block, ...], ...]

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(block for group in self.groups for block in group)

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted | None:
        groups = [[block for block in group if block in features.matrices] for group in self.groups]
        if not all(groups):
            return None
        share = len(groups) if self.method == "ridge" else 1
        weighted = {block: (features.matrices[block], 1 / len(group) / share) for group in groups for block in group}
        outcome = solve_on_folds(self.method, list(weighted.values()), data, run)
        return Fitted(
            LinearMember(tuple(outcome.weights.bias.tolist())),
            np.concatenate(outcome.held_scores),
            dict(zip(weighted, outcome.weights.by_block, strict=True)),
            offsets=np.zeros(len(data.people.labels)) if self.method == "baseline" else None,  # its winner stays
        )


def solve_on_folds(method: Method, blocks: list[tuple[Any, float]], data: TrainingSet, run: Run) -> Outcome:
    job = Job(
        learner=method,
        blocks=blocks,
        targets=data.targets,
        labels=len(data.people.labels),
        trainable=data.trainable,
        whole=data.whole,
        splits=[*data.splits, Split(data.final, np.zeros(0, int))],
        cost=run.recipe.cost,
        penalties=run.recipe.penalties,
        seed=run.seed,
        wanted=data.centred_targets() if run.recipe.sources.centre else None,
    )
    return solve(job, run.recipe.gram_limit)


def svm(voter: Voter, track: str) -> Learner:
    voter = voter.of_input(TRACKS[track][0])
    if any(block.input not in TRACKS[track] or (block.input == IVECTOR and block.space) for block in voter.blocks):
        raise FirstlangError(f'the voter "{voter}" needs an input that {track} lacks; set its model\'s tracks')
    return LinearLearner(str(voter), "svm", tuple((block,) for block in voter.blocks))


def svms(track: str, recipe: Recipe) -> list[Learner]:
    inputs = TRACKS[track]
    voters = [Voter((block,)) for input in inputs for block in _blocks(input, recipe.svm_spaces)]
    if TRANSCRIPT in inputs and IVECTOR in inputs:
        voters += [Voter((block, VECTOR)) for block in _blocks(TRANSCRIPT, recipe.svm_spaces)]
    return [svm(voter, track) for voter in voters]


def early(track: str, recipe: Recipe) -> list[Learner]:
    return [svm(Voter.parse(EARLY[track]), track)] if track in EARLY else []


def baseline(track: str, recipe: Recipe) -> list[Learner]:
    return [LinearLearner(f"baseline:{track}", "baseline", tuple(_blocks(i, (WORD_COUNTS,)) for i in TRACKS[track]))]


def joined(track: str, recipe: Recipe) -> list[Learner]:
    return [LinearLearner(f"joined:{track}", "ridge", tuple(_blocks(i, recipe.spaces) for i in TRACKS[track]))]


def each_joined(track: str, recipe: Recipe) -> list[Learner]:
    """The track's, and each of its inputs' own."""
    tracks = dict.fromkeys([track, *(TRACK_OF[(input,)] for input in TRACKS[track])])
    return [learner for name in tracks for learner in joined(name, recipe)]


def views(track: str, recipe: Recipe) -> list[Learner]:
    by_view = {view: tuple(s for s in recipe.spaces if VIEWS[parse_space(s).view] == view) for view in VIEWS}
    return [
        LinearLearner(f"{input}:{view}", "ridge", (_blocks(input, spaces),))
        for input in text_inputs(track)
        for view, spaces in by_view.items()
        if spaces
    ]


def _blocks(input: str, spaces: tuple[str, ...]) -> tuple[Block, ...]:
    return (VECTOR,) if input == IVECTOR else tuple(Block(input, space) for space in spaces)
