"""A page with one row a person: their likely languages, the doubts, and the passages behind the answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from firstlang.models.prediction import Passage, Prediction
from firstlang.training.quoting import Quote, quote
from firstlang.training.report.pages import render_page


@dataclass(frozen=True)
class Person:
    name: str
    answer: Prediction | str  # or why there is none
    texts: Mapping[str, str] = field(default_factory=dict)  # by input; the passages' offsets refer to these

    @property
    def passages(self) -> list[tuple[Passage, Quote]]:
        found = () if isinstance(self.answer, str) else self.answer.explanation or ()
        return [(passage, self._in_context(passage)) for passage in found]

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
