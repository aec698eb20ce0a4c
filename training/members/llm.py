"""A language model as a member. It learns nothing, so one call a document serves every fold."""

from dataclasses import dataclass

import numpy as np

from firstlang.models.errors import FirstlangError
from firstlang.models.llm.client import LanguageModelError
from firstlang.models.llm.prompting import read_prompt
from firstlang.models.members.llm import LlmMember
from firstlang.models.sample import text_inputs
from firstlang.training.answering import counting_tokens
from firstlang.training.features.matrices import Features
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.members.learner import Fitted, Learner
from firstlang.training.progress import warn
from firstlang.training.recipe import Recipe
from firstlang.training.run import Run
from firstlang.training.threads import in_threads

MOST_UNANSWERED = 0.2


@dataclass(frozen=True)
class LlmLearner(Learner):
    input: str

    @property
    def name(self) -> str:
        return f"{self.input}:llm"

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted:
        if (client := run.services.language_model) is None:
            raise FirstlangError("the recipe has a language model; set FIRSTLANG_LLM_URL and FIRSTLANG_LLM_MODEL")
        member = LlmMember(self.input, data.people.labels, read_prompt(run.recipe.prompt), client.settings.model)
        scores, unanswered = np.full((len(data.samples), len(member.labels)), np.nan), []
        rows = data.held[data.whole[data.held]].tolist()  # shortened copies would each cost another call

        def read(row: int) -> None:
            try:
                scores[row] = member.scores(data.samples[row])
            except LanguageModelError as error:
                unanswered.append(f"{data.people.documents[data.document[row]].where}: {error}")
                if not error.of_this_text or len(unanswered) > MOST_UNANSWERED * len(rows):
                    raise FirstlangError(
                        f"{unanswered[-1]}. {len(unanswered)} got no answer, so training stops"
                    ) from None

        with counting_tokens(client):
            in_threads(client.settings.model, read, rows, client.settings.concurrency)
        if unanswered:
            warn(f"{len(unanswered)} documents got no answer, so the calibration lacks them; one is {min(unanswered)}")
        return Fitted(member, scores[data.held])


def readers(track: str, recipe: Recipe) -> list[Learner]:
    return [LlmLearner(input) for input in text_inputs(track)]
