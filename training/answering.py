"""A bundle's answer for each document, for the commands, the Python interface and evaluation alike."""

from collections.abc import Iterable, Iterator

from firstlang.models.audio.decoding import decode
from firstlang.models.audio.listening import with_recording
from firstlang.models.errors import OPTION_FIELDS, InputError
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.prediction import Prediction
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import Document


def answer_each(
    predictor: Predictor, documents: Iterable[Document], options: Options
) -> Iterator[tuple[Document, Prediction | InputError]]:
    """In order, and as the documents arrive. A bad document gets its error; a bad option raises."""
    for document in documents:
        yield document, _answer(predictor, document, options)


def _answer(predictor: Predictor, document: Document, options: Options) -> Prediction | InputError:
    try:
        return document.problem or predictor.predict(sample_of(predictor, document), options)
    except InputError as error:
        if error.field in OPTION_FIELDS:
            raise
        return error


def sample_of(predictor: Predictor, document: Document) -> Sample:
    if document.audio is None:
        return document.sample
    return with_recording(predictor.bundle, document.sample, decode(document.audio.read_bytes()))
