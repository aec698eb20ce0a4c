"""A bundle's answer for each document, for the commands, the Python interface and evaluation alike."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from firstlang.models.audio.listening import hear
from firstlang.models.errors import OPTION_FIELDS, InputError
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.llm.client import Client, LanguageModelError
from firstlang.models.llm.queueing import in_order
from firstlang.models.members.llm import client_of
from firstlang.models.members.member import Cost
from firstlang.models.prediction import Prediction
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import Document
from firstlang.training.progress import say

Answered = tuple[Document, Prediction | InputError]


def answer_each(predictor: Predictor, documents: Iterable[Document], options: Options) -> Iterator[Answered]:
    """In order, and as the documents arrive. A bad document gets its error; a bad option raises."""

    def answer(document: Document) -> Answered:
        try:
            return document, document.problem or predictor.predict(sample_of(predictor, document, options), options)
        except LanguageModelError as error:
            if not error.of_this_text:
                raise
            return document, InputError("llm", str(error))
        except InputError as error:
            if error.field in OPTION_FIELDS:
                raise
            return document, error

    if predictor.cost(options.model) == Cost.REMOTE:
        with counting_tokens(client := client_of(predictor.services)):
            yield from in_order(answer, documents, client.settings.concurrency)
    else:
        yield from map(answer, documents)


def sample_of(predictor: Predictor, document: Document, options: Options) -> Sample:
    if document.audio is None:
        return document.sample
    return hear(predictor.bundle, document.sample, document.audio.read_bytes())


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
