"""firstlang as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from firstlang.interface import arguments
from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.inference.options import Priors
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import TRACKS
from firstlang.training.answering import answer_each
from firstlang.training.data.corpus import Corpus, Document
from firstlang.training.data.loading import with_recordings
from firstlang.training.train import train_on


class FirstLangClassifier(ClassifierMixin, BaseEstimator):
    """A recipe as an estimator. `X` is strings, dicts or a DataFrame; `model` is one of the recipe's, else its default.

    >>> from sklearn.model_selection import cross_val_score
    >>> texts = [f"{habit} travel {n} times." for habit in ("I have possibility to", "We depend of") for n in range(10)]
    >>> cross_val_score(FirstLangClassifier(recipe="large"), texts, ["pl"] * 10 + ["es"] * 10, cv=2).tolist()
    [1.0, 1.0]
    """

    def __init__(
        self,
        recipe: arguments.PathLike = "default",
        *,
        model: str | None = None,
        priors: Priors | None = None,
        seed: int = 0,
        jobs: int = -1,
    ) -> None:
        self.recipe, self.model, self.priors, self.seed, self.jobs = recipe, model, priors, seed, jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's author, whose texts then stay together in the folds that calibrate."""
        documents, y = _documents(X), column_or_1d(y)
        check_consistent_length(documents, y, groups)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise FirstlangError("y needs two labels or more")
        authors = [d.author for d in documents] if groups is None else map(str, column_or_1d(groups))
        documents = [replace(d, label=str(label), author=a) for d, label, a in zip(documents, y, authors, strict=True)]
        labels = tuple(map(str, self.classes_))
        tracks = {track: labels for track in TRACKS if len({d.label for d in documents if d.has(track)}) > 1}
        with arguments.call():
            run = arguments.start_run(self.recipe, self.seed, self.jobs)
            self.bundle_ = train_on(Corpus(with_recordings([d for d in documents if d.inputs]), tracks), run)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """(rows, classes). A row that can't be answered, such as an empty text, raises FirstlangError."""
        check_is_fitted(self)
        options, rows = arguments.options_of(self.model, None, self.priors), []
        for document, answer in answer_each(Predictor(self.bundle_), _documents(X), options):
            if isinstance(answer, InputError):
                raise FirstlangError(f"{document.where}: {answer}") from answer
            rows.append([answer.probabilities[str(label)] for label in self.classes_])
        return np.array(rows).reshape(-1, len(self.classes_))

    def predict(self, X: Any) -> np.ndarray:
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.dict = True
        tags.input_tags.two_d_array = False
        return tags


def _documents(X: Any) -> list[Document]:
    """A lone column of strings is the text whatever its name, as a ColumnTransformer hands it on."""
    if (
        getattr(X, "ndim", 1) == 2
        and X.shape[1] == 1
        and not {"transcript", "ivector", "audio"} & set(getattr(X, "columns", ()))
    ):
        X = np.asarray(X)[:, 0]
    return arguments.unlabelled(X)
