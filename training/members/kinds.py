"""Which members each model of a recipe draws on, and which blocks each member reads."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from firstlang.models.errors import FirstlangError
from firstlang.models.members.group import ENCODER
from firstlang.models.sample import IVECTOR, TEXT, TRACK_OF, TRACKS, TRANSCRIPT
from firstlang.models.text.spaces import WORD_COUNTS, parse_space
from firstlang.models.text.views import VIEWS
from firstlang.training.recipe import GatedSpec, Recipe, SingleSpec, Spec, StackSpec, VoteSpec

EARLY = {"speech": "transcript:rchar6+ivector", "fusion": "text:rchar6+transcript:char6+ivector"}


@dataclass(frozen=True)
class Member:
    name: str
    learner: Literal["svm", "ridge", "baseline"]
    # Each group weighs the same in a ridge, whatever its number of blocks. For the rest, each block weighs 1.
    groups: tuple[tuple[str, ...], ...]

    def block_weights(self, available: Collection[str]) -> dict[str, float]:
        """Empty if some group has no block left."""
        groups = [[block for block in group if block in available] for group in self.groups]
        if not all(groups):
            return {}
        share = len(groups) if self.learner == "ridge" else 1
        return {block: 1 / len(group) / share for group in groups for block in group}


def members_of(spec: Spec, track: str, recipe: Recipe) -> list[Member]:
    inputs = TRACKS[track]
    if track not in spec.tracks or isinstance(spec, GatedSpec):
        return []
    if isinstance(spec, StackSpec):
        return _stacked(spec, track, recipe)
    if isinstance(spec, SingleSpec | VoteSpec):
        fixed = spec.voters if isinstance(spec, VoteSpec) else (spec.voter,) if spec.voter else ()
        return [svm(name, track) for name in fixed] or _svms(track, recipe)
    if spec.kind == "early":
        return [svm(EARLY[track], track)] if track in EARLY else []
    if spec.kind == "baseline":
        return [Member(f"baseline:{track}", "baseline", tuple(_blocks(name, (WORD_COUNTS,)) for name in inputs))]
    return [_joined(track, recipe)]


def svm(name: str, track: str) -> Member:
    """A bare space, as in `rchar6+ivector`, is that of the track's first input."""
    inputs = TRACKS[track]
    blocks = [part if ":" in part or part == IVECTOR else f"{inputs[0]}:{part}" for part in name.split("+")]
    if any(block.partition(":")[0] not in inputs or block.startswith(f"{IVECTOR}:") for block in blocks):
        raise FirstlangError(f'the voter "{name}" needs an input that {track} lacks; set its model\'s tracks')
    return Member("+".join(blocks), "svm", tuple((block,) for block in blocks))


def _svms(track: str, recipe: Recipe) -> list[Member]:
    inputs = TRACKS[track]
    names = [block for name in inputs for block in _blocks(name, recipe.svm_spaces)]
    if TRANSCRIPT in inputs and IVECTOR in inputs:
        names += [f"{block}+{IVECTOR}" for block in _blocks(TRANSCRIPT, recipe.svm_spaces)]
    return [svm(name, track) for name in names]


def _joined(track: str, recipe: Recipe) -> Member:
    return Member(f"joined:{track}", "ridge", tuple(_blocks(name, recipe.spaces) for name in TRACKS[track]))


def _stacked(spec: StackSpec, track: str, recipe: Recipe) -> list[Member]:
    texts = [name for name in TRACKS[track] if name in (TEXT, TRANSCRIPT)]
    members = []
    if "joined" in spec.members:
        members += [_joined(t, recipe) for t in dict.fromkeys([track, *(TRACK_OF[(n,)] for n in TRACKS[track])])]
    if "views" in spec.members:
        views = {
            view: tuple(space for space in recipe.spaces if VIEWS[parse_space(space).view] == view) for view in VIEWS
        }
        members += [Member(f"{n}:{v}", "ridge", (_blocks(n, s),)) for n in texts for v, s in views.items() if s]
    if "svms" in spec.members:
        members += _svms(track, recipe)
    if "encoder" in spec.members:
        members += [Member(f"{name}:{ENCODER}", "ridge", ((f"{name}:{ENCODER}",),)) for name in texts]
    return members


def _blocks(input: str, spaces: tuple[str, ...]) -> tuple[str, ...]:
    return (IVECTOR,) if input == IVECTOR else tuple(f"{input}:{space}" for space in spaces)
