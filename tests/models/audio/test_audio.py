import json

import av
import numpy as np
import pytest
import torch

from benchmarks.audio import encoded
from firstlang.models import pretrained
from firstlang.models.audio import whisper
from firstlang.models.audio.conditioning import condition
from firstlang.models.audio.decoding import RATE, decode
from firstlang.models.errors import InputError, LimitError
from firstlang.training.data import recordings
from tests.conftest import ROOT, client_for, firstlang, need_encoder, trained
from tests.invented import LABELS, hum, people

SPEECH = (ROOT / "examples" / "speech.ogg").read_bytes()
HUM = hum("Polish", np.random.default_rng(0))
WAV = encoded(HUM, "wav", "pcm_s16le")


@pytest.mark.parametrize(
    "form",
    [
        ("wav", "pcm_s16le", "stereo", 44_100),
        ("wav", "pcm_f32le", "5.1", 96_000),
        ("flac", "flac", "mono", 16_000),
        ("mp3", "libmp3lame", "stereo", 22_050),
        ("ipod", "aac", "mono", 44_100),
        ("ogg", "libopus", "mono", 48_000),
        ("webm", "libopus", "stereo", 48_000),
    ],
)
def test_every_format_gives_the_same_sound(form):
    samples = decode(encoded(HUM, *form))
    assert len(samples) == pytest.approx(len(HUM), rel=0.05)
    assert np.corrcoef(*(np.abs(np.fft.rfft(x, 4 * RATE)) for x in (samples, HUM)))[0, 1] > 0.98


def test_level_and_long_silences_are_removed():
    gapped = np.concatenate([np.zeros(5 * RATE), HUM / 10, np.zeros(9 * RATE), HUM / 10])
    np.testing.assert_allclose(condition(HUM / 10), condition(HUM), atol=1e-5)
    assert len(condition(gapped)) / RATE == pytest.approx(4.6, abs=0.05)


@pytest.mark.parametrize("cut", [0, 3, 20, 43])
def test_a_file_cut_in_its_header_is_refused(cut):
    with pytest.raises(InputError, match="damaged"):
        decode(WAV[:cut])


@pytest.mark.parametrize(
    "playlist", ["ffconcat version 1.0\nfile real.wav\n", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nreal.wav\n"]
)
def test_a_playlist_opens_nothing(tmp_path, monkeypatch, playlist):
    (tmp_path / "real.wav").write_bytes(WAV)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="not a recording"):
        decode(playlist.encode())


def test_decoding_stops_at_the_limit(monkeypatch):
    long, resampled, resampler = encoded(np.tile(HUM, 30), "mp3", "libmp3lame"), [], av.AudioResampler

    class Counting:
        def __init__(self, **options):
            self.inner = resampler(**options)

        def resample(self, frame):
            resampled.append(frame.samples / frame.sample_rate)
            return self.inner.resample(frame)

    monkeypatch.setattr(av, "AudioResampler", Counting)
    with pytest.raises(LimitError, match="3 seconds"):
        decode(long, max_seconds=3)
    assert sum(resampled) < 4


@pytest.mark.parametrize(
    ("data", "status", "cause"),
    [
        (b"just some text", 422, "not a recording"),
        (encoded(np.zeros(3 * RATE), "wav", "pcm_s16le"), 422, "silent"),
        (encoded(np.r_[HUM[: RATE // 2], np.zeros(3 * RATE)], "wav", "pcm_s16le"), 422, "under a second"),
        (encoded(np.zeros(301 * RATE), "flac", "flac", rate=RATE), 413, "300 seconds"),
        (bytes(25_000_001), 413, "25,000,000 bytes"),
        (bytes(27_000_000), 413, "25,000,000 bytes"),
    ],
    ids=["text", "silence", "brief", "long", "large", "larger"],
)
def test_bad_recordings_get_their_cause(starter, data, status, cause):
    reply = starter.post("/predict/audio", files={"audio": ("a.wav", data)})
    assert (reply.status_code, reply.json()["field"]) == (status, "audio")
    assert cause in reply.json()["detail"]


def test_the_sliced_encoder_equals_the_stock_one_on_a_full_window(monkeypatch):
    need_encoder(pretrained.WHISPER)
    encoder, _ = whisper.load_encoder()
    mels, hook = [], encoder.conv1.register_forward_pre_hook(lambda _, inputs: mels.append(inputs[0]))
    monkeypatch.setattr(whisper, "SPLIT_FROM", 99)
    ours = whisper.frames(np.tile(HUM, 15)[:-80])
    hook.remove()
    with torch.inference_mode():
        np.testing.assert_allclose(ours[:, -512:], encoder(mels[0]).last_hidden_state[0], atol=1e-3)


def test_the_starter_hears_and_embeds_alike(starter):
    need_encoder(pretrained.WHISPER)
    heard = starter.post("/predict/audio", files={"audio": SPEECH}).json()
    embedding = starter.post("/embed/audio", files={"audio": SPEECH}).json()
    assert (heard["inputs_used"], heard["warnings"], len(embedding["ivector"])) == (["audio"], [], 800)
    assert starter.post("/predict/speech", json=embedding).json()["probabilities"] == pytest.approx(
        heard["probabilities"], abs=1e-5
    )

    brief = encoded(decode(SPEECH)[: 3 * RATE], "mp3", "libmp3lame")
    fields = {"text": "We are agree with this. " * 30, "languages": "polish, Spanish", "explain": "true", "model": ""}
    fused = starter.post("/predict/audio", files={"audio": brief}, data=fields).json()
    assert (fused["inputs_used"], set(fused["probabilities"])) == (["text", "audio"], {"Polish", "Spanish"})
    assert "short_audio" in [warning["code"] for warning in fused["warnings"]]


def test_a_hiss_gets_a_warning(starter):
    need_encoder(pretrained.WHISPER)
    hiss = encoded(0.01 * np.random.default_rng(0).normal(size=6 * RATE), "wav", "pcm_s16le")
    answer = starter.post("/predict/audio", files={"audio": hiss}, data={"text": "Hello"}).json()
    assert answer["warnings"][0]["code"] == "steady_audio"


def test_without_the_encoder_audio_says_how_to_get_it(starter, tmp_path, monkeypatch):
    whisper.load_encoder.cache_clear()
    monkeypatch.setenv("FIRSTLANG_ENCODER_DIR", str(tmp_path))
    reply = starter.post("/predict/audio", files={"audio": SPEECH})
    assert reply.status_code == 503
    assert "hf download openai/whisper-base" in reply.json()["detail"]
    assert starter.post("/predict/essay", json={"text": "It still works."}).status_code == 200


def test_the_encoder_loads_from_a_folder(tmp_path, monkeypatch):
    need_encoder(pretrained.WHISPER)
    expected = whisper.frames(HUM)
    pretrained.load("WhisperModel", pretrained.WHISPER).save_pretrained(tmp_path / "whisper-base")
    whisper.load_encoder.cache_clear()
    monkeypatch.setenv("FIRSTLANG_ENCODER_DIR", str(tmp_path))
    np.testing.assert_allclose(whisper.frames(HUM), expected, atol=1e-4)


def test_a_bundle_without_an_embedder_answers_from_the_rest(essay_folder, stranger):
    client = client_for(essay_folder)
    answer = client.post("/predict/audio", files={"audio": WAV}, data={"text": stranger["text"]}).json()
    assert (answer["inputs_used"], answer["warnings"][0]["code"]) == (["text"], "unused_input")
    assert "not trained on recordings" in client.post("/embed/audio", files={"audio": WAV}).json()["detail"]


def test_a_table_of_recordings_trains_predicts_and_embeds(tmp_path, monkeypatch):
    need_encoder(pretrained.WHISPER)
    rng, rows = np.random.default_rng(0), [{**p, "audio": f"{p['id']}.wav"} for p in people(10, (), LABELS[:2])]
    for row in rows:
        (tmp_path / row["audio"]).write_bytes(encoded(hum(row["l1"], rng), "wav", "pcm_s16le"))
    monkeypatch.setattr(recordings, "DIMENSION", 20)
    bundle = trained(tmp_path, rows, recipe="[models.joined]")
    files = [tmp_path / row["audio"] for row in rows[:2]]
    assert [line["label"] for line in firstlang("predict", *files, "--bundle", bundle).lines()] == ["German", "Polish"]
    assert firstlang("embed", *files, "--bundle", bundle, "--out", tmp_path / "v.json").status == 0
    assert {id: len(v) for id, v in json.loads((tmp_path / "v.json").read_text()).items()} == {"00000": 20, "00001": 20}
    assert [line["label"] for line in firstlang("predict", tmp_path / "v.json", "--bundle", bundle).lines()] == [
        "German",
        "Polish",
    ]

    monkeypatch.setattr(whisper, "frames", None)  # the cache must do from here on
    flags = ("--recipe", tmp_path / "recipe.toml", "--folds", 2, "--json")
    track = firstlang("evaluate", tmp_path / "corpus0.csv", *flags).lines()[0]["tracks"]["ivector"]
    assert (track["documents"], track["other_words"]["documents"]) == (20, 40)
    assert track["other_words"]["models"]["joined"]["accuracy"] > 0.9
