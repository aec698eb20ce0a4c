"""A language model's labels for unlabelled texts, as a table that training reads."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from firstlang.models.errors import InputError
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.members.llm import LLM, client_of
from firstlang.models.sample import TEXT_INPUTS, label_key
from firstlang.training.answering import answer_each
from firstlang.training.data.corpus import Document
from firstlang.training.data.sources import LABELLED_BY, MODEL_LABELLED

KEPT_COLUMNS = ("prompt", "level", "fold", "source")  # those that training has a use for


def labelled_rows(predictor: Predictor, documents: Iterable[Document], languages: Sequence[str]) -> Iterator[list[Any]]:
    """The header, then a row a document. One without an answer has no label and an `error`, so training skips it."""
    by = f"{MODEL_LABELLED} by {client_of(predictor.services).settings.model}"
    documents = list(documents)
    texts = [name for name in TEXT_INPUTS if any(getattr(d.sample, name) for d in documents)] or TEXT_INPUTS[:1]
    kept = [name for name in KEPT_COLUMNS if any(name in document.columns for document in documents)]
    authors = ["author"] * any(document.author for document in documents)
    yield ["id", *authors, "l1", LABELLED_BY, "probability", *(f"p_{x}" for x in languages), "error", *kept, *texts]
    for document, answer in answer_each(predictor, documents, Options(LLM, languages)):
        if isinstance(answer, InputError):
            outcome: list[Any] = [None] * (3 + len(languages)) + [str(answer)]
        else:
            by_key = {label_key(label): probability for label, probability in answer.probabilities.items()}
            each = [by_key[label_key(language)] for language in languages]
            outcome = [answer.label, by, answer.probabilities[answer.label], *each, None]
        own = [*(document.columns.get(name) for name in kept), *(getattr(document.sample, name) for name in texts)]
        yield [document.id, *(document.author for _ in authors), *outcome, *own]
