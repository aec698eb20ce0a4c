"""A trained bundle, to ask and to save."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from firstlang.interface import arguments
from firstlang.interface.answers import Answers, Failure
from firstlang.interface.arguments import PathLike, Rows
from firstlang.models.audio.decoding import decode
from firstlang.models.audio.listening import with_recording
from firstlang.models.bundle.contents import Bundle
from firstlang.models.bundle.storage import STARTER, load_bundle, save_bundle
from firstlang.models.errors import InputError
from firstlang.models.inference.options import Priors
from firstlang.models.inference.predictor import Predictor
from firstlang.models.prediction import Prediction
from firstlang.models.sample import Sample


class Model:
    """What `load` and `train` give. `warnings` are those of its training, where that was in this process."""

    def __init__(self, bundle: Bundle, warnings: Sequence[str] = ()) -> None:
        self._bundle, self._predictor = bundle, Predictor(bundle)
        self.warnings = list(warnings)

    @property
    def labels(self) -> list[str]:
        """Of all its inputs; an answer has those that its own inputs know."""
        return list(self._bundle.labels)

    def predict(
        self,
        text: str | None = None,
        *,
        transcript: str | None = None,
        ivector: Sequence[float] | np.ndarray | None = None,
        extractor: str | None = None,
        audio: PathLike | bytes | None = None,
        model: str | None = None,
        languages: Sequence[str] | None = None,
        priors: Priors | None = None,
        explain: bool = False,
    ) -> Prediction:
        """From any of an essay, a transcript, a vector and a recording, which is a path or a file's bytes.

        >>> answer = load().predict("Since two years I live here.", languages=["German", "Spanish"])
        >>> sorted(answer.probabilities), [warning.code for warning in answer.warnings]
        (['German', 'Spanish'], ['short_text'])
        """
        texts = (arguments.text_of("text", text), arguments.text_of("transcript", transcript))
        sample = Sample(*texts, arguments.vector_of(ivector), extractor)
        with arguments.call():
            if audio is not None:
                if ivector is not None:
                    raise InputError("audio", "takes the place of the ivector; give one of them")
                data = audio if isinstance(audio, bytes) else Path(audio).read_bytes()
                sample = with_recording(self._bundle, sample, decode(data))
            return self._predictor.predict(sample, arguments.options_of(model, languages, priors, explain))

    def predict_many(
        self,
        rows: Rows,
        *,
        text_column: str | None = None,
        model: str | None = None,
        languages: Sequence[str] | None = None,
        priors: Priors | None = None,
        explain: bool = False,
    ) -> Answers:
        """For strings, dicts or a DataFrame with a table's columns, in order. A bad row costs only its own answer.

        >>> answers = load().predict_many(["We are agree.", {"text": ""}])
        >>> [answer.error is None for answer in answers]
        [True, False]
        """
        from firstlang.training.answering import answer_each

        options = arguments.options_of(model, languages, priors, explain)
        with arguments.call():
            found = answer_each(self._predictor, arguments.unlabelled(rows, text_column), options)
            answers = Answers(Failure(str(answer)) if isinstance(answer, InputError) else answer for _, answer in found)
        answers._index = rows.index if hasattr(rows, "to_dict") and hasattr(rows, "index") else None
        return answers

    def save(self, folder: PathLike) -> None:
        """As a folder that `load` and the commands open. A bundle that is there is replaced whole."""
        save_bundle(self._bundle, Path(folder))

    def __repr__(self) -> str:
        return f"<firstlang.Model {self._bundle.name}: {', '.join(self._bundle.tracks)}; {len(self.labels)} labels>"


def load(bundle: PathLike | None = None) -> Model:
    """The starter; or `"open"`, which is free for commercial use; or a bundle's folder.

    >>> "Polish" in load().labels
    True
    """
    with arguments.call():
        return Model(load_bundle(STARTER if bundle is None else Path(os.fspath(bundle))))
