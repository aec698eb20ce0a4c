"""A language model as a member. A bundle keeps its name and prompt, never its address or key."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from firstlang.models.errors import InputError
from firstlang.models.llm import prompting
from firstlang.models.llm.client import Client
from firstlang.models.llm.replies import Reply
from firstlang.models.members.member import Cost, Member
from firstlang.models.prediction import Notice, Passage
from firstlang.models.preparation import PreparedSample, Services

LLM = "llm"
UNCALIBRATED = "These are the language model's own probabilities, which were not checked against labelled texts."


@dataclass(frozen=True)
class LlmMember(Member):
    kind: ClassVar[str] = LLM
    cost: ClassVar[Cost] = Cost.REMOTE

    input: str
    labels: tuple[str, ...]
    prompt: str
    fitted_with: str | None = None  # the model whose replies the calibration was fitted on

    def scores(self, sample: PreparedSample) -> np.ndarray:
        return np.log(self._reply(sample).probabilities)

    def notices(self, sample: PreparedSample) -> list[Notice]:
        serving = client_of(sample.services).settings.model
        notices = [Notice.start_only(self.input)] * (len(sample.shared(self.input)) > prompting.MAX_CHARACTERS)
        if self.fitted_with is None:
            notices.append(Notice("uncalibrated", UNCALIBRATED))
        elif self.fitted_with != serving:
            message = (
                f"The calibration was fitted for {self.fitted_with}, but {serving} answered; train the bundle again."
            )
            notices.append(Notice("uncalibrated", message))
        return notices

    def reasons(self, sample: PreparedSample) -> list[Passage]:
        return self._reply(sample).passages(self.input, sample.sent[self.input])

    def _reply(self, sample: PreparedSample) -> Reply:
        """One call gives both the scores and the reasons."""
        if self not in sample.memo:
            messages = prompting.messages(
                self.prompt, self.input, sample.shared(self.input), self.labels, sample.explain
            )
            sample.memo[self] = client_of(sample.services).ask(messages, self.labels)
        return sample.memo[self]


def client_of(services: Services) -> Client:
    if services.language_model is None:
        raise InputError("model", "no language model is set up; set FIRSTLANG_LLM_URL and FIRSTLANG_LLM_MODEL")
    return services.language_model
