"""What one run of training is asked to do."""

from dataclasses import dataclass, field

from firstlang.models.preparation import Preparation, Services
from firstlang.models.sample import TEXT_INPUTS
from firstlang.training.recipe import Recipe


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    seed: int = 0
    jobs: int = -1
    voters: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)  # (track, vote), if chosen already
    services: Services = field(default_factory=lambda: Services(cache=True))

    @property
    def preparation(self) -> Preparation:
        return Preparation(self.recipe.mask_names, dict(self.recipe.cut.items()), unformat=TEXT_INPUTS)
