"""An uploaded recording as mono samples in the training band."""

import io

import numpy as np
from firstlang.models.errors import InputError, LimitError
from firstlang.models.pretrained import require_extra

RATE = 8000
MAX_BYTES = 25_000_000
MAX_SECONDS = 300.0
SUFFIXES = {".wav", ".flac", ".mp3", ".m4a", ".mp4", ".ogg", ".oga", ".opus", ".webm"}

# Without these, FFmpeg follows an uploaded playlist to local files and URLs.
_GUARDS = {"format_whitelist": "wav,flac,mp3,mov,ogg,matroska", "protocol_whitelist": "none"}


def decode(data: bytes, max_bytes: int = MAX_BYTES, max_seconds: float = MAX_SECONDS) -> np.ndarray:
    """float32 samples at `RATE`. Length is counted while decoding, as a browser's WebM states none."""
    require_extra("audio", "reading a recording")
    import av

    if len(data) > max_bytes:
        raise LimitError("audio", f"the recording is over the limit of {max_bytes:,} bytes; compress or cut it")
    resampler = av.AudioResampler(format="flt", layout="mono", rate=RATE)
    pieces = [np.zeros(0, np.float32)]
    seconds = 0.0
    try:
        with av.open(io.BytesIO(data), mode="r", options=dict(_GUARDS)) as container:
            if not container.streams.audio:
                raise InputError("audio", "the file has no sound track; send a recording")
            # FFmpeg only guesses an MP3's duration.
            stated = 0 if container.format.name == "mp3" else (container.duration or 0) / av.time_base
            for frame in container.decode(audio=0):
                seconds += frame.samples / frame.sample_rate
                if max(seconds, stated) > max_seconds + 0.1:  # codecs pad the last frame
                    raise LimitError("audio", f"the recording is over the limit of {max_seconds:g} seconds; cut it")
                pieces += [piece.to_ndarray()[0] for piece in resampler.resample(frame)]
            pieces += [piece.to_ndarray()[0] for piece in resampler.resample(None)]
    except (av.FFmpegError, ValueError, OSError) as error:
        raise InputError(
            "audio", "the file is damaged or is not a recording; send WAV, FLAC, MP3, M4A, Ogg or WebM"
        ) from error
    samples = np.concatenate(pieces)
    if not np.isfinite(samples).all():
        raise InputError("audio", "the recording holds samples that are not numbers; export it again")
    return samples
