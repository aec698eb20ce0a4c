"""The kinds of member that a recipe can name, and the learners that each of its models draws on."""

from collections.abc import Callable

from firstlang.models.errors import FirstlangError
from firstlang.training.members import linear
from firstlang.training.members.encoder import encoders
from firstlang.training.members.gated.learner import networks
from firstlang.training.members.learner import Learner
from firstlang.training.recipe import GatedSpec, PlainSpec, Recipe, SingleSpec, StackSpec, VoteSpec

# A kind gives a track's learners. Each can be a model by itself, and a member of a stack.
KINDS: dict[str, Callable[[str, Recipe], list[Learner]]] = {
    "baseline": linear.baseline,
    "early": linear.early,
    "joined": linear.joined,
    "views": linear.views,
    "svms": linear.svms,
    "encoder": encoders,
    "gated": networks,
}


def learners_of(model: str, track: str, recipe: Recipe) -> list[Learner]:
    return _of_model(model, track, recipe) if track in recipe.models[model].tracks else []


def check_kinds(recipe: Recipe) -> None:
    """Before any work, since the recipe's own schema doesn't know the kinds."""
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
        case SingleSpec(voter=voter):
            return [linear.svm(voter, track)] if voter else linear.svms(track, recipe)
        case VoteSpec(voters=voters):
            return [linear.svm(voter, track) for voter in voters] or linear.svms(track, recipe)
        case GatedSpec():
            return networks(track, recipe, model)
        case spec:
            return KINDS[spec.kind](track, recipe)


def _stacked(member: str, track: str, recipe: Recipe) -> list[Learner]:
    if member == "joined":
        return linear.each_joined(track, recipe)
    return KINDS[member](track, recipe) if member in KINDS else _of_model(member, track, recipe)
