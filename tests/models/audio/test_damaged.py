"""Recordings that a player plays, though they are not in good order."""

import io
import struct
import wave

import numpy as np
import pytest

from benchmarks.audio import encoded
from firstlang.models import pretrained
from firstlang.models.audio.decoding import RATE, decode, decode_sound
from firstlang.models.audio.listening import hear
from firstlang.models.bundle.storage import STARTER, load_bundle
from firstlang.models.errors import InputError
from firstlang.models.sample import Sample
from tests.conftest import need_encoder
from tests.invented import hum

HUM = hum("Polish", np.random.default_rng(0), seconds=4)
MP3 = encoded(HUM, "mp3", "libmp3lame")
HOLED = MP3[: len(MP3) // 2] + bytes(900) + MP3[len(MP3) // 2 + 900 :]


def wav(*channels):
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
        file.writeframes((np.stack(channels, axis=1) * 2**15).astype("<i2").tobytes())
    return data.getvalue()


@pytest.mark.parametrize("form", [("adts", "aac"), ("3gp", "aac"), ("aiff", "pcm_s16be"), ("caf", "pcm_s16le")])
def test_a_phones_formats(form):
    sound = decode_sound(encoded(HUM, *form))
    assert (len(sound.samples), sound.damaged) == (pytest.approx(len(HUM), rel=0.05), False)


def test_a_tag_that_is_not_utf8():
    tag = b"LIST" + struct.pack("<I", 18) + b"INFOINAM" + struct.pack("<I", 6) + b"Jos\xe9\0\0"
    np.testing.assert_array_equal(decode(wav(HUM)[:36] + tag + wav(HUM)[36:]), decode(wav(HUM)))


def test_channels_that_cancel_are_heard_and_others_are_mixed():
    np.testing.assert_allclose(decode(wav(HUM, -HUM)), HUM, atol=1e-3)
    assert np.corrcoef(decode(wav(HUM, 0 * HUM)), HUM)[0, 1] > 0.999


def test_joined_recordings_may_change_their_form():
    joined = MP3 + encoded(HUM, "mp3", "libmp3lame", "stereo", 22_050)
    assert len(decode(joined)) == pytest.approx(2 * len(HUM), rel=0.05)


@pytest.mark.parametrize(
    ("data", "share"), [(HOLED, 0.9), (encoded(HUM, "flac", "flac")[:-9000], 0.5)], ids=["hole", "cut"]
)
def test_lost_sound_leaves_the_rest(data, share):
    sound = decode_sound(data)
    assert sound.damaged
    assert share < len(sound.samples) / len(HUM) < 1


def test_lost_sound_gets_a_warning():
    need_encoder(pretrained.WHISPER)
    assert "damaged_audio" in [notice.code for notice in hear(load_bundle(STARTER), Sample(), HOLED).notices]


def test_a_silent_recording_beside_an_essay_is_left_out():
    bundle, silence = load_bundle(STARTER), wav(0 * HUM)
    sample = hear(bundle, Sample("I am agree."), silence)
    assert (sample.inputs, [notice.code for notice in sample.notices]) == (("text",), ["unused_input"])
    assert "silent" in sample.notices[0].message
    with pytest.raises(InputError, match="silent"):
        hear(bundle, Sample(), silence)
