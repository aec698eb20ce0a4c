"""The answer, as Python, the routes and the commands give it."""

import html
from dataclasses import asdict, dataclass
from typing import Any, ClassVar


@dataclass(frozen=True, slots=True)
class Notice:
    """A reason to trust the answer less."""

    code: str
    message: str

    @classmethod
    def start_only(cls, input: str) -> "Notice":
        return cls("text_cut", f"The model read only the start of the {input}.")


@dataclass(frozen=True, slots=True)
class Passage:
    """Characters `start` to `end` of an input as it was sent. Deleting them lowers the label's probability
    by `effect`, so a negative effect speaks against the label. A language model gives a `reason` instead."""

    input: str
    start: int
    end: int
    text: str
    effect: float | None
    reason: str | None = None
    item: int | None = None  # among a person's, where the offsets count in that item's text

    @property
    def speaks_for(self) -> bool:
        return self.effect is None or self.effect > 0


@dataclass(frozen=True, slots=True)
class Prediction:
    """`probabilities` has each label considered, highest first. `candidates` aims to hold the truth 9 times in 10."""

    error: ClassVar[None] = None  # a row that got no answer has one in its place

    track: str
    model: str
    bundle: str
    inputs_used: list[str]
    label: str
    probabilities: dict[str, float]
    candidates: list[str]
    warnings: list[Notice]
    codes: dict[str, str]  # BCP 47 tags, for the labels that name a language
    explanation: list[Passage] | None = None
    transcript: str | None = None  # where one was made from the recording

    def as_dict(self) -> dict[str, Any]:
        """Ready for JSON, without the deep copy that `asdict` would make of every answer."""
        answer = {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}
        for name in ("warnings", "explanation"):
            if answer.get(name):
                answer[name] = [_fields(item) for item in answer[name]]
        return answer

    def _repr_html_(self) -> str:
        """For a notebook: the candidates as bars, then the warnings and passages."""
        bars = (
            f"<tr><th>{html.escape(label)}</th><td><progress value='{self.probabilities[label]:.3f}'></progress></td>"
            f"<td>{percent(self.probabilities[label])}</td></tr>"
            for label in self.candidates
        )
        notes = [warning.message for warning in self.warnings]
        notes += [
            f"“{p.text}”: {p.reason or ('for it' if p.speaks_for else 'against it')}" for p in self.explanation or ()
        ]
        return (
            f"<p>Most likely <b>{html.escape(self.label)}</b>, by {html.escape(self.model)}. The candidates:</p>"
            f"<table>{''.join(bars)}</table><ul>{''.join(f'<li>{html.escape(note)}</li>' for note in notes)}</ul>"
        )


def _fields(item: Notice | Passage) -> dict[str, Any]:
    return {name: value for name, value in asdict(item).items() if value is not None or name == "effect"}


def percent(probability: float) -> str:
    """Never 0% or 100% by rounding."""
    return "under 1%" if probability < 0.005 else "over 99%" if probability >= 0.995 else f"{probability:.0%}"
