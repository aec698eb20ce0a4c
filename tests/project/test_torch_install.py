"""The install script and `make serve`, with a stand-in for Python that records what pip is asked for."""

import os
import shutil
import subprocess

import pytest

from firstlang.models import pretrained
from tests.conftest import ROOT, client_for

STAND_IN = """#!/bin/sh
echo "$(basename "$0") $*" >> calls
case "$*" in $WORKS) exit 0;; *torch*) exit 1;; esac
"""
pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="make is not on the PATH")


def make_serve(folder, works):
    (folder / ".venv/bin").mkdir(parents=True)
    for name in ("python", "pip", "firstlang"):
        (folder / ".venv/bin" / name).write_text(STAND_IN)
        (folder / ".venv/bin" / name).chmod(0o755)
    for name in ("Makefile", "pyproject.toml", "scripts"):
        (folder / name).symlink_to(ROOT / name)
    env = {"PATH": os.environ["PATH"], "WORKS": works, "TORCH_INDEX": "INDEX"}
    done = subprocess.run(["make", "serve", "PYTHON=true"], cwd=folder, env=env, capture_output=True, text=True)
    calls = (folder / "calls").read_text().splitlines()
    assert (done.returncode, calls[-1]) == (0, "firstlang serve")
    return [
        call.split("--quiet ")[1].removeprefix("--only-binary torch ") for call in calls if " install " in call
    ], done.stderr


def test_a_torch_that_is_there_is_kept(tmp_path):
    assert make_serve(tmp_path, "*show*") == (["-e .[audio,neural,llm]"], "")


def test_the_tested_cpu_build_comes_first_and_pip_is_upgraded_before_pytorchs_index(tmp_path):
    installs, said = make_serve(tmp_path, "*INDEX*")
    assert installs[:3] == ["torch==2.13.0+cpu", "--upgrade pip", "--retries 1 --index-url INDEX torch==2.13.0"]
    assert (installs[3:], said) == (["-e .[audio,neural,llm]"], "")


def test_another_version_does_where_the_tested_one_has_no_wheel(tmp_path):
    assert make_serve(tmp_path, "*torch>=*")[0][-2:] == [
        "--retries 1 --index-url INDEX torch>=2.6,<3",
        "-e .[audio,neural,llm]",
    ]


def test_without_torch_text_is_served_and_the_rest_is_named(tmp_path):
    installs, said = make_serve(tmp_path, "nothing")
    assert (installs[-1], "not recordings or the neural models" in said) == ("-e .[llm]", True)


def test_a_server_without_the_extras_says_so_and_answers_texts(monkeypatch, capsys):
    for extra in ("audio", "neural"):
        monkeypatch.setitem(pretrained.EXTRAS, extra, ("no_such_package",))
    with client_for(None) as client:
        assert "Recordings need the" in capsys.readouterr().err
        assert client.post("/predict/essay", json={"text": "I am agree."}).status_code == 200
        assert '"audio" extra' in client.post("/predict/audio", files={"audio": b"RIFF"}).json()["detail"]
