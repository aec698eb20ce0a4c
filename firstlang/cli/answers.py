"""The lines that `predict` writes: one a document, or one a person."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from firstlang.cli.wording import with_flags
from firstlang.models.errors import InputError
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.prediction import Prediction
from firstlang.models.sample import TEXT_INPUTS, Sample
from firstlang.training.answering import Answer, answer_each, answer_people
from firstlang.training.data.corpus import Document
from firstlang.training.data.inputs import Inputs
from firstlang.training.data.persons import by_person
from firstlang.training.progress import say, task, warn
from firstlang.training.report.people import Person, render_people

Line = tuple[Document, dict[str, Any]]


class Answers:
    """A bad document gets an error in its place; a bad flag stops them. Documents stream unless they are joined."""

    def __init__(
        self, predictor: Predictor, documents: Inputs, options: Options, per: str | None, for_report: bool
    ) -> None:
        self._predictor, self._documents, self._explain = predictor, documents, options.explain
        self._options = replace(options, explain=True) if for_report else options
        self._persons = by_person(documents, per) if per else None
        self._rows: list[Person] | None = [] if for_report else None
        self._has_audio, self.failures = False, 0

    def __len__(self) -> int:
        return len(self._documents if self._persons is None else self._persons)

    def __iter__(self) -> Iterator[Line]:
        with task("predicting", len(self)) as advance:
            for line in self._by_document() if self._persons is None else self._by_person():
                yield line
                advance()
        if self._options.transcribe and not self._has_audio:
            warn("--transcribe has no effect, since there is no recording")

    def report(self) -> str:
        return render_people(self._rows or ())

    def _by_document(self) -> Iterator[Line]:
        for document, answer in answer_each(self._predictor, self._documents, self._options):
            self._keep(document.id, [document], document.sample, answer)
            yield document, {"id": document.id, **self._fields(document, answer)}

    def _by_person(self) -> Iterator[Line]:
        for found in answer_people(self._predictor, self._persons or [], self._options):
            first, items = found.documents[0], [document.id for document in found.documents]
            self._keep(found.name, found.documents, found.person.sample if found.person else Sample(), found.answer)
            answer = found.by_item(found.documents) if isinstance(found.answer, Prediction) else found.answer
            yield first, {"id": found.name, "items": items, **self._fields(first, answer)}

    def _fields(self, document: Document, answer: Answer) -> dict[str, Any]:
        if isinstance(answer, InputError):
            self.failures += 1
            say(f"Error: {document.where}: {answer.problem if answer is document.problem else answer}")
            return {"error": {"field": answer.field, "detail": with_flags(str(answer))}}
        return (answer if self._explain or answer.explanation is None else replace(answer, explanation=None)).as_dict()

    def _keep(self, name: str, documents: list[Document], sample: Sample, answer: Answer) -> None:
        self._has_audio |= any(document.audio for document in documents)
        if self._rows is None:
            return
        if isinstance(answer, InputError):
            self._rows.append(Person(name, with_flags(str(answer))))
        else:
            sample = replace(sample, transcript=answer.transcript or sample.transcript)
            self._rows.append(Person(name, answer, {x: text for x in TEXT_INPUTS if (text := getattr(sample, x))}))
