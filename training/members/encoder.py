"""A ridge on a frozen encoder."""

from dataclasses import dataclass

import numpy as np

from firstlang.models.members.encoder import EncoderMember, cached_encoding
from firstlang.models.sample import text_inputs
from firstlang.models.text.float16 import to_halves
from firstlang.models.text.table import WEIGHT_SCALE
from firstlang.models.vectors import unit_length
from firstlang.training.features.matrices import Features
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.members.learner import Fitted, Learner
from firstlang.training.members.linear import solve_on_folds
from firstlang.training.recipe import Recipe
from firstlang.training.run import Run
from firstlang.training.threads import in_threads


@dataclass(frozen=True)
class EncoderLearner(Learner):
    input: str

    @property
    def name(self) -> str:
        return f"{self.input}:encoder"

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted:
        encoder, strings = run.recipe.encoder, data.strings(self.input, range(len(data.samples)))
        raw = np.array(in_threads(encoder, lambda string: cached_encoding(encoder, string), strings, 1))
        mean, deviation = raw[: data.trainable].mean(axis=0), raw[: data.trainable].std(axis=0) + np.float32(1e-6)
        outcome = solve_on_folds("ridge", [(unit_length((raw - mean) / deviation), 1.0)], data, run)
        weights, bias = to_halves(outcome.weights.by_block[0] * WEIGHT_SCALE), tuple(outcome.weights.bias.tolist())
        return Fitted(
            EncoderMember(self.input, encoder, mean, deviation, weights, bias), np.concatenate(outcome.held_scores)
        )


def encoders(track: str, recipe: Recipe) -> list[Learner]:
    return [EncoderLearner(input) for input in text_inputs(track)]
