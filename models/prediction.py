"""The answer, as the routes and the command line give it."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Notice:
    """A reason to trust the answer less."""

    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Passage:
    """Characters `start` to `end` of an input as it was sent. Deleting them lowers the label's probability
    by `effect`, so a negative effect speaks against the label."""

    input: str
    start: int
    end: int
    text: str
    effect: float


@dataclass(frozen=True, slots=True)
class Prediction:
    track: str
    model: str
    bundle: str
    inputs_used: list[str]
    label: str
    probabilities: dict[str, float]
    candidates: list[str]
    warnings: list[Notice]
    explanation: list[Passage] | None = None

    def as_dict(self) -> dict[str, Any]:
        """Ready for JSON, without the deep copy that `asdict` would make of every answer."""
        answer = {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}
        for name in ("warnings", "explanation"):
            if answer.get(name):
                answer[name] = [asdict(item) for item in answer[name]]
        return answer
