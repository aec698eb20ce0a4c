"""An uploaded recording as mono samples in the training band."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from firstlang.models.errors import InputError, LimitError
from firstlang.models.pretrained import require_extra

RATE = 8000
MAX_BYTES = 25_000_000
MAX_SECONDS = 300.0
_KINDS = """
    wav w64 flac mp3 mp2 mpga m4a m4b m4v mp4 mov 3gp 3gpp 3g2 3ga aac amr awb ogg oga opus spx webm weba mka mkv
    aif aiff aifc caf wma au sph
"""
SUFFIXES = frozenset(f".{kind}" for kind in _KINDS.split())
CANCELLED = 0.1  # the share of two channels' power under which their sum has lost the voice
MISSING_SECONDS = 0.5  # codecs and containers disagree about a length by less

# Without these, FFmpeg follows an uploaded playlist to local files and URLs.
_FORMATS = "wav,w64,flac,mp3,mov,ogg,matroska,aac,amr,aiff,caf,asf,au,nistsphere"
_GUARDS = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
_UNTIMED = ("mp3", "aac", "amr")  # FFmpeg only guesses their duration


@dataclass(frozen=True, eq=False)
class Sound:
    samples: np.ndarray  # float32, at `RATE`
    damaged: bool  # a part of the recording is lost, and these are the rest


def decode(data: bytes, max_bytes: int = MAX_BYTES, max_seconds: float = MAX_SECONDS) -> np.ndarray:
    return decode_sound(data, max_bytes, max_seconds).samples


def decode_sound(data: bytes, max_bytes: int = MAX_BYTES, max_seconds: float = MAX_SECONDS) -> Sound:
    """Whatever a player would play."""
    require_extra("audio", "reading a recording")
    import av

    if len(data) > max_bytes:
        raise LimitError("audio", f"the recording is over the limit of {max_bytes:,} bytes; compress or cut it")
    # Before version 19, PyAV stops at a tag that is not UTF-8 unless told otherwise; since then it has no such option.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    try:
        with av.open(io.BytesIO(data), mode="r", options=dict(_GUARDS), **lenient) as container:
            if not container.streams.audio:
                raise InputError("audio", "the file has no sound track; send a recording")
            track = _Track(container, max_seconds)
            # Joined recordings change their rate or channels midway, and a resampler takes one form.
            forms = groupby(
                track.frames(), lambda frame: (frame.layout.nb_channels, frame.sample_rate, frame.format.name)
            )
            samples = np.concatenate([np.zeros(0, np.float32), *(_mono(frames, form[0]) for form, frames in forms)])
    except (av.FFmpegError, ValueError, OSError) as error:
        raise _unreadable() from error
    if track.damaged and not len(samples):
        raise _unreadable()
    if not np.isfinite(samples).all():
        raise InputError("audio", "the recording holds samples that are not numbers; export it again")
    return Sound(samples, track.damaged)


def _unreadable() -> InputError:
    return InputError("audio", "the file is damaged or is not a recording; send WAV, FLAC, MP3, M4A, Ogg or WebM")


class _Track:
    def __init__(self, container: Any, max_seconds: float) -> None:
        self._container, self._max_seconds = container, max_seconds
        self.damaged = False

    def frames(self) -> Iterator[Any]:
        """Length is counted while decoding, as a browser's WebM states none."""
        stream, seconds = self._container.streams.audio[0], 0.0
        is_timed = self._container.format.name not in _UNTIMED
        stated = float(stream.duration * stream.time_base) if is_timed and stream.duration else 0.0
        for frame in self._sound_frames(stream):
            seconds += frame.samples / frame.sample_rate
            if max(seconds, stated) > self._max_seconds + 0.1:  # codecs pad the last frame
                raise LimitError("audio", f"the recording is over the limit of {self._max_seconds:g} seconds; cut it")
            yield frame
        self.damaged |= seconds < stated - MISSING_SECONDS

    def _sound_frames(self, stream: Any) -> Iterator[Any]:
        import av

        try:
            for packet in self._container.demux(stream):
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self.damaged |= not bytes(packet).startswith((b"ID3", b"TAG", b"APETAG"))  # a tag holds no sound
        except av.FFmpegError:
            self.damaged = True


def _mono(frames: Iterator[Any], channels: int) -> np.ndarray:
    """The channels' mix. A miswired microphone gives two that cancel, and then one is turned over."""
    import av

    layouts = ("mono", "stereo") if channels == 2 else ("mono",)
    resamplers = [av.AudioResampler(format="flt", layout=layout, rate=RATE) for layout in layouts]
    pieces: list[list[np.ndarray]] = [[np.zeros(0, np.float32)] for _ in layouts]

    def add(frame: Any) -> None:
        for resampler, own in zip(resamplers, pieces, strict=True):
            own += [piece.to_ndarray()[0] for piece in resampler.resample(frame)]

    for frame in frames:
        add(frame)
    add(None)
    if channels == 2:
        left, right = np.concatenate(pieces[1]).astype(float).reshape(-1, 2).T
        with np.errstate(invalid="ignore"):
            if np.square(left + right).sum() < CANCELLED * (left @ left + right @ right):
                return ((left - right) / 2).astype(np.float32)
    return np.concatenate(pieces[0])
