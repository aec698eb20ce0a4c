"""The gated network as a member. torch is imported when one is fitted."""

import threading
from dataclasses import dataclass

import numpy as np

from firstlang.models.bundle.contents import log_prior
from firstlang.models.members.gated.member import GatedMember
from firstlang.models.members.gated.settings import GatedSettings
from firstlang.models.pretrained import require_extra
from firstlang.models.sample import text_inputs
from firstlang.training.data.splitting import Split, assign_folds, splits_of
from firstlang.training.features.matrices import Features
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.members.learner import Fitted, Learner
from firstlang.training.recipe import GatedSpec, Recipe, StackSpec, load_recipe
from firstlang.training.run import Run

FOLDS = 8  # the network holds one of them out, for stopping
_one_at_a_time = threading.Lock()  # torch's random numbers are global, so two fits at once would not repeat


@dataclass(frozen=True)
class GatedLearner(Learner):
    input: str
    model: str
    settings: GatedSettings
    every_fold: bool  # a stack needs that; alone, it is calibrated on what it holds out, in a sixth of the time

    @property
    def name(self) -> str:
        return f"{self.input}:{self.model}:network"

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted:
        require_extra("neural", f'the model "{self.model}"')
        network, stopping = self._fit(data, data.final, run)
        scores = np.full((len(data.samples), len(data.people.labels)), np.nan)
        if self.every_fold or data.for_strangers:
            for split in data.splits:
                own = network if np.array_equal(split.train, data.final) else self._fit(data, split.train, run)[0]
                scores[split.held] = own.score_each(data.strings(self.input, split.held))
        else:
            held = np.flatnonzero(~np.isin(data.document, np.setdiff1d(data.final, stopping)))
            scores[held] = network.score_each(data.strings(self.input, held))
        return Fitted(network, scores[data.held], offsets=log_prior(data.people.counts) * self.settings.balance)

    def _fit(self, data: TrainingSet, rows: np.ndarray, run: Run) -> tuple[GatedMember, np.ndarray]:
        """The network, and those of `rows` that it was not fitted on."""
        from firstlang.training.members.gated.fitting import Texts, fit_gated

        documents = [data.people.documents[row] for row in rows]
        among = splits_of(documents, assign_folds(documents, FOLDS, run.seed))[0]
        split = Split(rows[among.train], rows[among.held])
        train, held = (Texts(data.strings(self.input, part), data.targets[part]) for part in (split.train, split.held))
        with _one_at_a_time:
            return fit_gated(
                self.input, train, held, log_prior(data.people.counts), self.settings, run.seed
            ), split.held


def networks(track: str, recipe: Recipe, model: str = "gated") -> list[Learner]:
    """With the settings of the recipe's model of that name, else of the built-in recipe `gated`."""
    spec = recipe.models.get(model)
    settings = spec.network if isinstance(spec, GatedSpec) else load_recipe("gated").models["gated"].network  # type: ignore[union-attr]
    stacked = any(isinstance(other, StackSpec) and model in other.members for other in recipe.models.values())
    return [GatedLearner(input, model, settings, stacked) for input in text_inputs(track)]
