"""A recording's words, by the Whisper model whose encoder gives its vector.

Whisper invents words where there are none. So it hears only what is left once long silences are cut, and a window is
dropped where Whisper doubts that it is speech, is unsure of its words, or repeats itself.
"""

import re
import threading
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from firstlang.models import pretrained
from firstlang.models.audio.conditioning import FRAME, NoSpeechError, condition, is_steady
from firstlang.models.audio.decoding import RATE
from firstlang.models.bundle.contents import Bundle
from firstlang.models.prediction import Notice
from firstlang.models.sample import TRANSCRIPT, Sample
from firstlang.models.text.formatting import is_repetitive
from firstlang.models.text.views import analyse

WINDOW_SECONDS = 30
TOKENS_A_SECOND = 7  # more than anyone says
MOST_NO_SPEECH = 0.6  # these two are Whisper's own thresholds
LEAST_LOG_PROBABILITY = -1.0
FEWEST_WORDS = 3  # "Thank you." is what it makes of noise
_PROMPT = ("<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>")
_NOT_WORDS = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|♪")  # such as [Music]
_one_at_a_time = threading.Lock()

NO_WORDS = Notice("no_transcript", "No words could be made out in the recording, so there is no transcript.")
TIDIED = Notice("machine_transcript", "Whisper made the transcript. It tidies away learners' errors, and can mishear.")
GIVEN = Notice("unused_input", "The recording was not transcribed, since a transcript came with it.")


def with_transcript(bundle: Bundle, sample: Sample, samples: np.ndarray) -> Sample:
    if sample.transcript is not None:
        return replace(sample, notices=(*sample.notices, GIVEN))
    if not (words := transcribe(samples)):
        return replace(sample, notices=(*sample.notices, NO_WORDS))
    if (guard := bundle.texts.get(TRANSCRIPT)) and not guard.cased:  # as the bundle's own transcripts are written
        words = " ".join(re.findall(r"\w+(?:['-]\w+)*", words.lower()))
    return replace(sample, transcript=words, transcribed=True, notices=(*sample.notices, TIDIED))


def transcribe(samples: np.ndarray) -> str:
    """From samples at `RATE`. Empty where there is no speech."""
    try:
        speech = condition(samples)
    except NoSpeechError:
        return ""
    if is_steady(samples):
        return ""
    with _one_at_a_time:
        words = " ".join(filter(None, map(_window_words, _windows(speech))))
    return words if len(words.split()) >= FEWEST_WORDS else ""


def _windows(speech: np.ndarray) -> list[np.ndarray]:
    """Each ends at the quietest moment of its last ten seconds, so that no word is cut in two."""
    windows, longest = [], WINDOW_SECONDS * RATE
    while len(speech) > longest:
        earliest = longest - 10 * RATE
        end = earliest + FRAME * int(speech[earliest:longest].reshape(-1, FRAME).var(axis=1).argmin())
        windows.append(speech[:end])
        speech = speech[end:]
    return [*windows, speech]


def _window_words(speech: np.ndarray) -> str:
    model, extractor, tokeniser = _load()
    import torch
    from transformers import GenerationMixin

    wide = 2 * np.fft.irfft(np.fft.rfft(speech), 2 * len(speech))  # at Whisper's rate
    mel = extractor(wide, sampling_rate=2 * RATE, return_tensors="pt").input_features.to(model.device)
    prompt, most = tokeniser.convert_tokens_to_ids(list(_PROMPT)), int(TOKENS_A_SECOND * len(speech) / RATE) + 1
    with torch.inference_mode():
        heard = model.model.encoder(mel)
        # Whisper's own `generate` needs a settings file that a copy fetched for its encoder lacks.
        start = torch.tensor([prompt], device=model.device)
        said = GenerationMixin.generate(model, encoder_outputs=heard, decoder_input_ids=start, max_new_tokens=most)
        tokens = [token for token in said[0].tolist() if token < tokeniser.eos_token_id]
        # One more pass over what it wrote tells how sure it was, and at its first step whether there is speech at all.
        written = torch.tensor([prompt + tokens], device=model.device)
        log_p = model(encoder_outputs=heard, decoder_input_ids=written).logits[0].log_softmax(dim=1)
    no_speech = float(log_p[0, prompt[-1] - 1].exp())  # its token comes just before the prompt's last
    sureness = float(log_p[range(len(prompt) - 1, len(log_p)), [*tokens, tokeniser.eos_token_id]].mean())
    words = " ".join(_NOT_WORDS.sub(" ", tokeniser.decode(tokens)).split())
    is_doubtful = no_speech > MOST_NO_SPEECH or sureness < LEAST_LOG_PROBABILITY or is_repetitive(analyse(words))
    return "" if is_doubtful else words


@cache
def _load() -> tuple[Any, Any, Any]:
    pretrained.require_extra("audio", "transcribing")
    model = pretrained.load("AutoModelForSpeechSeq2Seq", pretrained.WHISPER).to(pretrained.device()).eval()
    return model, *(pretrained.load(loader, pretrained.WHISPER) for loader in ("AutoFeatureExtractor", "AutoTokenizer"))
