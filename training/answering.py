"""A bundle's answer for each document, for the commands, the Python interface and evaluation alike."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from firstlang.models.audio.listening import hear
from firstlang.models.errors import OPTION_FIELDS, InputError
from firstlang.models.inference.mix import Mix, estimate_mix
from firstlang.models.inference.options import Options
from firstlang.models.inference.person import Person
from firstlang.models.inference.predictor import Predictor
from firstlang.models.inference.screening import check_sample
from firstlang.models.llm.client import Client, LanguageModelError
from firstlang.models.llm.queueing import in_order
from firstlang.models.members.llm import client_of
from firstlang.models.members.member import Cost
from firstlang.models.prediction import Notice, Prediction
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import Document
from firstlang.training.data.persons import Persons
from firstlang.training.progress import say, task

Answer = Prediction | InputError
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class AnsweredPerson:
    name: str
    documents: list[Document]  # those that the answer rests on
    person: Person | None
    answer: Answer  # its passages' offsets count in the person's joined texts

    def by_item(self, among: list[Document]) -> Prediction:
        """With each passage's offsets in its own document, and that one's place `among` these. Raises the error."""
        if isinstance(self.answer, InputError):
            raise self.answer
        places = [among.index(document) for document in self.documents]
        return self.person.by_item(self.answer, places) if self.person else self.answer


def answer_each(
    predictor: Predictor, documents: Iterable[Document], options: Options
) -> Iterator[tuple[Document, Answer]]:
    """In order, and as the documents arrive. A bad document gets its error; a bad option raises."""

    def answer(document: Document) -> tuple[Document, Answer]:
        return document, _or_error(lambda: predictor.predict(_sample_of(predictor, document, options), options))

    return _each(answer, documents, predictor, options)


def answer_people(predictor: Predictor, persons: Persons, options: Options) -> Iterator[AnsweredPerson]:
    """One answer for all of a person's documents. One that can't be used is left out with a warning."""

    def answer(named: tuple[str, list[Document]]) -> AnsweredPerson:
        name, documents = named
        read = {document: _or_error(partial(_checked_sample, predictor, document, options)) for document in documents}
        usable = {document: sample for document, sample in read.items() if isinstance(sample, Sample)}
        errors = {document: error for document, error in read.items() if isinstance(error, InputError)}
        if not usable:
            return AnsweredPerson(name, documents, None, errors[documents[0]])
        person = Person.of(list(usable.values()), predictor.bundle, predictor.max_characters)
        left_out = (
            Notice("unused_input", f"{document.id} was left out: {error}") for document, error in errors.items()
        )
        sample = replace(person.sample, notices=(*person.sample.notices, *left_out))
        return AnsweredPerson(name, list(usable), person, _or_error(lambda: predictor.predict(sample, options)))

    return _each(answer, persons, predictor, options)


def mix_of(predictor: Predictor, persons: Persons, options: Options) -> Mix:
    def answers() -> Iterator[Answer]:
        with task("predicting", len(persons)) as advance:
            for answered in answer_people(predictor, persons, replace(options, priors="uniform")):
                yield answered.answer
                advance()

    return estimate_mix(answers(), predictor.bundle)


def _each(
    answer: Callable[[Item], Result], items: Iterable[Item], predictor: Predictor, options: Options
) -> Iterator[Result]:
    if predictor.cost(options.model) == Cost.REMOTE:
        with counting_tokens(client := client_of(predictor.services)):
            yield from in_order(answer, items, client.settings.concurrency)
    else:
        yield from map(answer, items)


def _or_error(work: Callable[[], Result]) -> Result | InputError:
    try:
        return work()
    except LanguageModelError as error:
        if not error.of_this_text:
            raise
        return InputError("llm", str(error))
    except InputError as error:
        if error.field in OPTION_FIELDS:
            raise
        return error


def _sample_of(predictor: Predictor, document: Document, options: Options) -> Sample:
    if document.problem:
        raise document.problem
    if document.audio is None:
        return document.sample
    return hear(predictor.bundle, document.sample, document.audio.read_bytes(), transcribe=options.transcribe)


def _checked_sample(predictor: Predictor, document: Document, options: Options) -> Sample:
    check_sample(predictor.bundle, sample := _sample_of(predictor, document, options), predictor.max_characters)
    return sample


@contextmanager
def counting_tokens(client: Client) -> Iterator[None]:
    """Says what the calls inside cost, also where they end in an error."""
    calls, sent, received = client.calls, client.input_tokens, client.output_tokens
    try:
        yield
    finally:
        if client.calls > calls:
            tokens = f"{client.input_tokens - sent:,} tokens in and {client.output_tokens - received:,} out"
            kept = " The replies are cached, so a rerun resumes." * client.cache
            say(f"{client.settings.model} at {client.host}: {client.calls - calls:,} calls, {tokens}.{kept}")
