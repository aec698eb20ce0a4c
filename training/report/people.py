"""A page with one row a person: their likely languages, the doubts, and the passages behind the answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from firstlang.models.prediction import Passage, Prediction
from firstlang.training.quoting import Quote, quote
from firstlang.training.report.pages import render_page

SHOWN = {True: 3, False: 1}  # passages for the label, and against it


@dataclass(frozen=True)
class Person:
    name: str
    answer: Prediction | str  # or why there is none
    texts: Mapping[str, str] = field(default_factory=dict)  # by input; the passages' offsets refer to these

    @property
    def passages(self) -> list[tuple[Passage, Quote]]:
        found = () if isinstance(self.answer, str) else self.answer.explanation or ()
        return [(passage, self._in_context(passage)) for passage in found]

    @property
    def strongest(self) -> list[tuple[Passage, Quote]]:
        """Those that show at once, so that a class fits on a few pages."""
        sides = ([pair for pair in self.passages if pair[0].speaks_for == side][:most] for side, most in SHOWN.items())
        return [pair for side in sides for pair in side]

    def _in_context(self, passage: Passage) -> Quote:
        text = self.texts.get(passage.input, "")
        is_there = text[passage.start : passage.end] == passage.text
        return quote(text, passage.start, passage.end) if is_there else Quote("", passage.text, "")


def render_people(people: Iterable[Person]) -> str:
    people = list(people)
    answers = [person.answer for person in people if isinstance(person.answer, Prediction)]
    return render_page(
        "people.html",
        people=people,
        answers=answers,
        labels=sorted({label for answer in answers for label in answer.probabilities}),
    )
