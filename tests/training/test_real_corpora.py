"""Floors on real data, so that a change can't lose accuracy unnoticed."""

from tests.conftest import firstlang

RIDGES = 'extends = "default"\n[models]\nbaseline = false\nsingle = false\nearly = false\nvote = false\n'


def tracks(corpus, folder):
    (folder / "ridges.toml").write_text(RIDGES)
    flags = ("--recipe", folder / "ridges.toml", "--folds", 5, "--json", "--no-audit")
    return firstlang("evaluate", corpus, *flags).lines()[0]["tracks"]


def test_essays(data, tmp_path):
    joined = tracks(data / "kupa-keys" / "top8.csv", tmp_path)["essay"]["models"]["joined"]
    assert joined["log_loss"] <= 1.57
    assert joined["calibration_error"] <= 0.08
    assert 0.87 <= joined["coverage"] <= 0.94


def test_both_inputs_of_speech_beat_either(data, tmp_path):
    found = tracks(data / "accent-archive" / "nli2017", tmp_path)
    loss = {name: track["models"][track["default"]]["log_loss"] for name, track in found.items()}
    assert loss["speech"] <= 1.12 < min(loss["transcript"], loss["ivector"])
