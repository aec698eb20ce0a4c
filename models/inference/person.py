"""One person's texts and recordings as one sample. Short texts say far more joined than one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import InputError
from firstlang.models.inference.screening import check_sample
from firstlang.models.prediction import Notice, Passage, Prediction
from firstlang.models.sample import TEXT_INPUTS, Sample
from firstlang.models.text.formatting import unformatted
from firstlang.models.vectors import unit_length

BETWEEN = " "


@dataclass(frozen=True)
class Person:
    sample: Sample
    spans: dict[str, dict[int, tuple[int, int]]]  # input -> item -> where its text lies in the joined one

    @classmethod
    def of(cls, items: Sequence[Sample], bundle: Bundle, max_characters: int) -> "Person":
        """The same text or vector twice counts once."""
        if not items:
            raise InputError("items", "is empty; give one text or recording or more")
        for place, item in enumerate(items):
            try:
                check_sample(bundle, item, max_characters)
            except InputError as error:
                raise InputError(f"items[{place}].{error.field}", error.problem) from None
        notices = [notice for item in items for notice in item.notices]
        texts, spans = {}, {}
        for name in TEXT_INPUTS:
            joined, spans[name] = _joined([getattr(item, name) for item in items])
            texts[name] = joined[:max_characters] or None
            notices += [Notice.start_only(name)] * (len(joined) > max_characters)
        voice = _voice([item for item in items if item.ivector is not None], bundle)
        transcribed = any(item.transcribed for item in items)
        told = tuple(dict.fromkeys((*notices, *voice.notices)))
        return cls(
            replace(voice, text=texts["text"], transcript=texts["transcript"], notices=told, transcribed=transcribed),
            spans,
        )

    def by_item(self, prediction: Prediction, numbers: Sequence[int]) -> Prediction:
        """With each passage's offsets counted in its own item. One that spans two items is given for each."""
        if prediction.explanation is None:
            return prediction
        return replace(
            prediction, explanation=[part for whole in prediction.explanation for part in self._parts(whole, numbers)]
        )

    def _parts(self, passage: Passage, numbers: Sequence[int]) -> list[Passage]:
        text = getattr(self.sample, passage.input)
        return [
            replace(passage, start=start - first, end=end - first, text=text[start:end], item=numbers[item])
            for item, (first, last) in self.spans[passage.input].items()
            if (start := max(passage.start, first)) < (end := min(passage.end, last))
        ]


def _joined(texts: Sequence[str | None]) -> tuple[str, dict[int, tuple[int, int]]]:
    distinct: dict[str, tuple[int, str]] = {}
    for item, text in enumerate(texts):
        if text is not None:
            distinct.setdefault(unformatted(text).casefold(), (item, text))
    spans, at = {}, 0
    for item, text in distinct.values():
        spans[item], at = (at, at + len(text)), at + len(text) + len(BETWEEN)
    return BETWEEN.join(text for _, text in distinct.values()), spans


def _voice(items: Sequence[Sample], bundle: Bundle) -> Sample:
    """Recordings weigh by their length, which makes their mean much like the vector of one long recording."""
    distinct = list({np.asarray(item.ivector).tobytes(): item for item in items}.values())
    if len(distinct) < 2 or not bundle.vectors:
        return distinct[0].only(["ivector"]) if distinct else Sample()
    guard = bundle.vectors.guard
    kept = [x for x in distinct if x.seconds is not None or not guard.is_unfamiliar(unit_length(np.asarray(x.ivector)))]
    if not kept:
        return distinct[0].only(["ivector"])
    left_out = f"{len(distinct) - len(kept)} of the vectors were left out: they are unlike the training vectors."
    notices = (Notice("unfamiliar_vector", left_out),) * (len(kept) < len(distinct))
    seconds = [item.seconds or 0.0 for item in kept]
    mean = np.average(
        unit_length(np.array([item.ivector for item in kept])), axis=0, weights=seconds if all(seconds) else None
    )
    return Sample(ivector=mean, seconds=sum(seconds) if all(seconds) else None, notices=notices, screened=True)
