"""Whisper's encoder, run on a recording as long as it is instead of on 30 padded seconds."""

from functools import cache
from typing import Any

import numpy as np

from firstlang.models import pretrained
from firstlang.models.audio.decoding import RATE

LAYERS = 3  # the last ones
FRAMES_A_SECOND = 50
LONGEST_WINDOW = 20  # seconds
SPLIT_FROM = 8  # seconds
# At half of Whisper's rate, half its transform gives the same 40 Hz bins and a quarter of the power.
_TRANSFORM, _HOP, _POWER = 200, 80, 4
_BINS = 96  # up to 3.8 kHz; above that, resamplers and codecs differ


def frames(speech: np.ndarray) -> np.ndarray:
    """(frames, LAYERS x width). All but short recordings go in an even number of windows, so that neither
    half has heard the other's words."""
    encoder, filters = load_encoder()
    import torch
    from torch.nn.functional import gelu

    seconds = len(speech) / RATE
    windows = 1 if seconds < SPLIT_FROM else 2 * int(np.ceil(seconds / (2 * LONGEST_WINDOW)))
    with torch.inference_mode():
        spectrum = torch.stft(
            torch.from_numpy(speech),
            _TRANSFORM,
            _HOP,
            window=torch.hann_window(_TRANSFORM),
            return_complex=True,
        )
        mel = (filters @ (_POWER * spectrum[:_BINS].abs() ** 2)).clamp(min=1e-10).log10()
        mel = ((mel.clamp(min=mel.max() - 8) + 4) / 4).to(encoder.device)
        outputs = []
        for window in mel[:, : mel.shape[1] // windows * windows].chunk(windows, dim=1):
            hidden = gelu(encoder.conv2(gelu(encoder.conv1(window[None])))).transpose(1, 2)
            layers = [hidden + encoder.embed_positions.weight[: hidden.shape[1]]]
            for layer in encoder.layers:
                layers.append(layer(layers[-1], None))
            layers[-1] = encoder.layer_norm(layers[-1])
            outputs.append(torch.cat(layers[-LAYERS:], dim=2)[0].cpu())
        return torch.cat(outputs).numpy()


def moments(frames: np.ndarray) -> np.ndarray:
    """The mean and the deviation over time, joined."""
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])


@cache
def load_encoder() -> tuple[Any, Any]:
    """The encoder and its mel filters."""
    pretrained.require_extra("audio", "a recording")
    import torch
    from transformers.audio_utils import mel_filter_bank

    encoder = pretrained.load("WhisperModel", pretrained.WHISPER).encoder.to(pretrained.device()).eval()
    filters = mel_filter_bank(_TRANSFORM + 1, encoder.num_mel_bins, 0, RATE, 2 * RATE, "slaney", "slaney")
    return encoder, torch.tensor(filters[:_BINS].T, dtype=torch.float32)
