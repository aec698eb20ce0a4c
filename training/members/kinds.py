"""The kinds of member that a recipe can name, and the learners that each of its models draws on."""

from collections.abc import Callable
from dataclasses import dataclass

from firstlang.models.errors import FirstlangError
from firstlang.models.members.names import Block
from firstlang.training.features.matrices import Features
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.members import linear
from firstlang.training.members.bayes import naive_bayes
from firstlang.training.members.chunks import ridge_on_chunks
from firstlang.training.members.encoder import encoders
from firstlang.training.members.gated.learner import networks
from firstlang.training.members.learner import Fitted, Learner
from firstlang.training.members.llm import readers
from firstlang.training.members.traces import trace_matches
from firstlang.training.recipe import GatedSpec, PlainSpec, Recipe, SingleSpec, StackSpec, VoteSpec
from firstlang.training.run import Run

# A kind gives a track's learners. Each can be a model by itself, and a member of a stack.
KINDS: dict[str, Callable[[str, Recipe], list[Learner]]] = {
    "baseline": linear.baseline,
    "early": linear.early,
    "joined": linear.joined,
    "views": linear.views,
    "svms": linear.svms,
    "bayes": naive_bayes,
    "chunks": ridge_on_chunks,
    "traces": trace_matches,
    "encoder": encoders,
    "gated": networks,
    "llm": readers,
}


@dataclass(frozen=True)
class _OnCommonRows:
    """A learner that sees only the sources that every member trains on."""

    learner: Learner

    @property
    def name(self) -> str:
        return self.learner.name

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.learner.blocks

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted | None:
        return self.learner.fit(data.only_common(), features, run)


def learners_of(model: str, track: str, recipe: Recipe) -> list[Learner]:
    return _of_model(model, track, recipe) if track in recipe.models[model].tracks else []


def given_weights(spec: StackSpec, track: str, recipe: Recipe) -> dict[str, float]:
    """By member, where the stack fixes them."""
    pairs = zip(spec.members, spec.weights, strict=False)
    return {learner.name: weight for member, weight in pairs for learner in _stacked(member, track, recipe)}


def check_kinds(recipe: Recipe) -> None:
    """Before any work, since the recipe's own schema doesn't know the kinds."""
    if unknown := [kind for kind in recipe.sources.others_train or () if kind not in KINDS]:
        raise FirstlangError(f'the recipe "{recipe.name}", others_train: "{unknown[0]}" is none of {", ".join(KINDS)}')
    stackable = [*KINDS, *(name for name, spec in recipe.models.items() if not isinstance(spec, StackSpec))]
    for name, spec in recipe.models.items():
        where = f'the recipe "{recipe.name}", models.{name}'
        if isinstance(spec, PlainSpec) and spec.kind not in KINDS:
            raise FirstlangError(
                f'{where}: "{spec.kind}" is no kind; choose from single, vote, stack, {", ".join(KINDS)}'
            )
        if isinstance(spec, StackSpec) and (unknown := [x for x in spec.members if x not in stackable]):
            raise FirstlangError(
                f'{where}: "{unknown[0]}" is no member; choose from {", ".join(dict.fromkeys(stackable))}'
            )


def _of_model(model: str, track: str, recipe: Recipe) -> list[Learner]:
    match recipe.models[model]:
        case StackSpec(members=members):
            return [learner for member in members for learner in _stacked(member, track, recipe)]
        case SingleSpec(voter=voter) if voter:
            return _of_kind("svms", [linear.svm(voter, track)], recipe)
        case VoteSpec(voters=voters) if voters:
            return _of_kind("svms", [linear.svm(voter, track) for voter in voters], recipe)
        case SingleSpec() | VoteSpec():
            return _of_kind("svms", linear.svms(track, recipe), recipe)
        case GatedSpec():
            return _of_kind("gated", networks(track, recipe, model), recipe)
        case spec:
            return _of_kind(spec.kind, KINDS[spec.kind](track, recipe), recipe)


def _stacked(member: str, track: str, recipe: Recipe) -> list[Learner]:
    if member not in KINDS:
        return _of_model(member, track, recipe)
    return _of_kind(member, (linear.each_joined if member == "joined" else KINDS[member])(track, recipe), recipe)


def _of_kind(kind: str, learners: list[Learner], recipe: Recipe) -> list[Learner]:
    sees_all = recipe.sources.others_train is None or kind in recipe.sources.others_train
    return learners if sees_all else [_OnCommonRows(learner) for learner in learners]
