"""A trained bundle, to ask and to save."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from firstlang.interface import arguments
from firstlang.interface.answers import Answers, Failure
from firstlang.interface.arguments import CorpusKeywords, CorpusLike, PathLike, Rows
from firstlang.models.audio.listening import hear
from firstlang.models.bundle.contents import Bundle
from firstlang.models.bundle.storage import load_bundle, save_bundle
from firstlang.models.errors import InputError
from firstlang.models.inference.mix import Mix
from firstlang.models.inference.options import Priors
from firstlang.models.inference.predictor import Predictor
from firstlang.models.llm.client import LanguageModel
from firstlang.models.prediction import Prediction
from firstlang.models.sample import Sample


class Model:
    """What `load` and `train` give. `warnings` are those of its training, where that was in this process."""

    def __init__(self, bundle: Bundle, warnings: Sequence[str] = (), llm: LanguageModel | None = None) -> None:
        self._bundle, self._predictor = bundle, Predictor.from_environment(bundle, llm)
        self._llm = llm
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
        transcribe: bool = False,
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
                sample = hear(self._bundle, sample, data, transcribe=transcribe)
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
        transcribe: bool = False,
    ) -> Answers:
        """For strings, dicts or a DataFrame with a table's columns, in order. A bad row costs only its own answer.

        >>> answers = load().predict_many(["We are agree.", {"text": ""}])
        >>> [answer.error is None for answer in answers]
        [True, False]
        """
        from firstlang.training.answering import answer_each

        options = arguments.options_of(model, languages, priors, explain, transcribe)
        with arguments.call():
            found = answer_each(self._predictor, arguments.unlabelled(rows, text_column), options)
            answers = Answers(Failure(str(answer)) if isinstance(answer, InputError) else answer for _, answer in found)
        answers._index = rows.index if hasattr(rows, "to_dict") and hasattr(rows, "index") else None
        return answers

    def predict_person(
        self,
        rows: Rows,
        *,
        text_column: str | None = None,
        model: str | None = None,
        languages: Sequence[str] | None = None,
        priors: Priors | None = None,
        explain: bool = False,
        transcribe: bool = False,
    ) -> Prediction:
        """One answer from all of one person's texts and recordings. The same text twice counts once.

        >>> model = load()
        >>> model.predict_person(["We are agree.", "It depends of us.", "We are agree."]) == model.predict(
        ...     "We are agree. It depends of us."
        ... )
        True
        """
        from firstlang.training.answering import answer_people

        options = arguments.options_of(model, languages, priors, explain, transcribe)
        with arguments.call():
            if not (documents := arguments.unlabelled(rows, text_column)):
                raise InputError("rows", "is empty; give one text or recording or more")
            (answered,) = answer_people(self._predictor, [("", documents)], options)
        return answered.by_item(documents)

    def mix(
        self,
        rows: Rows,
        *,
        per: str | None = None,
        text_column: str | None = None,
        model: str | None = None,
        languages: Sequence[str] | None = None,
    ) -> Mix:
        """Each language's share of a group. A row is a person, unless `per` or a writer's column joins rows.

        >>> group = load().mix(["We are agree.", "It depends of us."], languages=["French", "Spanish"])
        >>> group.people, round(sum(share.estimate for share in group.shares.values())), group.warnings[0].code
        (2, 1, 'small_group')
        """
        from firstlang.training.answering import mix_of
        from firstlang.training.data.persons import by_person

        with arguments.call():
            persons = by_person(arguments.unlabelled(rows, text_column), per)
            return mix_of(self._predictor, persons, arguments.options_of(model, languages, None))

    def adapt(
        self,
        corpus: CorpusLike,
        *,
        seed: int = 0,
        jobs: int = -1,
        verbose: bool = False,
        **keywords: Unpack[CorpusKeywords],
    ) -> "Model":
        """A new model for your learners, from this one and three of their texts a language or more.

        >>> habits = {"Czech": "I have possibility to", "Spanish": "It depends of how we"}
        >>> rows = [{"l1": l1, "text": f"{habit} travel {n} times."} for l1, habit in habits.items() for n in range(3)]
        >>> {"Czech", "Korean"} < set(load("open").adapt(rows).labels)
        True
        """
        from firstlang.training.adapt import adapt_bundle
        from firstlang.training.progress import say

        with arguments.call(verbose) as warnings:
            options = arguments.corpus_options(keywords)
            adapted = adapt_bundle(self._bundle, arguments.sources_of(corpus), options, seed, jobs or -1)
            for name, before in adapted.before.items():
                track = adapted.bundle.tracks[name]
                after = track.models[track.default].figures
                say(f"{name}, on {track.measured_by}: accuracy {before.accuracy:.3f} -> {after.accuracy:.3f}")
            return Model(adapted.bundle, warnings, self._llm)

    def save(self, folder: PathLike) -> None:
        """As a folder that `load` and the commands open. A bundle that is there is replaced whole."""
        save_bundle(self._bundle, Path(folder))

    def __repr__(self) -> str:
        return f"<firstlang.Model {self._bundle.name}: {', '.join(self._bundle.tracks)}; {len(self.labels)} labels>"


def load(bundle: PathLike | None = None, *, llm: LanguageModel | None = None) -> Model:
    """The starter; or `"open"`, which is free for commercial use; or a bundle's folder.

    >>> "Polish" in load().labels
    True
    """
    with arguments.call():
        return Model(load_bundle(None if bundle is None else Path(bundle)), llm=llm)
