"""Which of a sample's inputs a bundle can use, and what to say about them."""

import numpy as np

from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import InputError
from firstlang.models.prediction import Notice
from firstlang.models.preparation import PreparedSample
from firstlang.models.sample import IVECTOR, TEXT, TEXT_INPUTS, TRACK_OF, Sample
from firstlang.models.text.normalising import normalise
from firstlang.models.vectors import check_vector

UNUSUAL_CASE = Notice(
    "unusual_case",
    "The text is all in capitals or all in lower case, which hides evidence, so the answer is less sure.",
)
UNFAMILIAR_AUDIO = Notice(
    "unfamiliar_audio", "The recording is unlike those in training, so trust this less. Record one speaker, in quiet."
)


def check_sample(bundle: Bundle, sample: Sample, max_characters: int) -> None:
    if not sample.inputs:
        raise InputError("text", "there is no input; send a text, a transcript or an ivector")
    for name in TEXT_INPUTS:
        if (text := getattr(sample, name)) is None:
            continue
        if len(text) > max_characters:
            raise InputError(name, f"has {len(text):,} characters and the limit is {max_characters:,}; send a part")
        if not text[:1].isalnum() and not normalise(text):
            raise InputError(name, "is empty; send some English")
    if sample.ivector is not None:
        vectors = bundle.vectors
        if vectors and sample.extractor not in (None, vectors.extractor):
            raise InputError(
                "extractor",
                f'this bundle takes vectors of "{vectors.extractor}", and those of another extractor mean '
                "nothing to it; use that one, or train a bundle on yours",
            )
        check_vector(sample.ivector, vectors.length if vectors else None)


def screen(
    bundle: Bundle, sample: Sample, prepared: PreparedSample, vector_hint: str
) -> tuple[tuple[str, ...], list[Notice]]:
    usable, notices = [], list(sample.notices)
    for name in sample.inputs:
        if TRACK_OF[(name,)] not in bundle.tracks:
            tracks = ", ".join(bundle.tracks)
            notices.append(Notice("unused_input", f"The {name} was left out: this bundle has only {tracks} models."))
        elif name != IVECTOR:
            usable.append(name)
            notices += _about_text(bundle, name, getattr(sample, name), prepared)
        elif bundle.vectors and not sample.screened and bundle.vectors.guard.is_unfamiliar(np.asarray(prepared.vector)):
            if sample.seconds is None:
                message = f'it is unlike the training vectors, which come from "{bundle.vectors.extractor}".'
                notices.append(Notice("unfamiliar_vector", f"The ivector was left out: {message}{vector_hint}"))
            else:  # the bundle's own embedder made it, so it means something
                usable.append(name)
                notices.append(UNFAMILIAR_AUDIO)
        else:
            usable.append(name)
    if not usable:
        field = field_name(sample, sample.inputs[0])
        raise InputError(
            field, "no input is left to answer from. " + " ".join(f"{n.message} ({n.code})" for n in notices)
        )
    return tuple(usable), notices


def field_name(sample: Sample, input: str) -> str:
    return "audio" if input == IVECTOR and sample.seconds is not None else input


def _about_text(bundle: Bundle, name: str, sent: str, prepared: PreparedSample) -> list[Notice]:
    guard, text, notices = bundle.texts.get(name), prepared.texts[name], []
    if not text.string:
        raise InputError(name, "is empty but for markup; send some English")
    if name in prepared.repetitive:
        notices.append(Notice("repetitive_text", f"The {name} repeats itself, and each passage was read only once."))
    if guard is None:  # only a language model reads this input
        return notices
    if name == TEXT and prepared.recased and guard.cased:
        notices.append(UNUSUAL_CASE)
    if text.words < guard.short_below:
        words = "1 word" if text.words == 1 else f"{text.words} words"
        message = f"The {name} has {words}, too few to tell much; send {guard.short_below} or more."
        notices.append(Notice("short_text", message))
    if guard.is_unfamiliar(text):
        message = (
            f"Only {guard.known_share(text):.0%} of the {name}'s words are familiar from training. "
            "It may be in another language, so don't rely on this answer."
        )
        notices.append(Notice("unfamiliar_text", message))
    if bundle.preparation.cuts(name, sent):
        message = f"Only the first {bundle.preparation.cut[name]:,} characters of the {name} were read."
        notices.append(Notice("text_cut", message))
    return notices
