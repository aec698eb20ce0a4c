"""What one run of training is asked to do."""

from dataclasses import dataclass, field

from firstlang.models.llm.client import Client, LanguageModel
from firstlang.models.preparation import Preparation, Services
from firstlang.models.sample import TEXT_INPUTS
from firstlang.training.recipe import Recipe


def training_services(llm: LanguageModel | None = None) -> Services:
    return Services(cache=True, language_model=Client.of(llm, cache=True))


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    seed: int = 0
    jobs: int = -1
    voters: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)  # (track, vote), if chosen already
    services: Services = field(default_factory=training_services)
    kept_preparation: Preparation | None = None  # a base bundle's, in place of the recipe's

    @property
    def preparation(self) -> Preparation:
        return self.kept_preparation or Preparation(
            self.recipe.mask_names, dict(self.recipe.cut.items()), unformat=TEXT_INPUTS
        )
