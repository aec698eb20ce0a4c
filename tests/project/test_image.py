"""The image without a Docker engine: its files are checked, and its own commands run in a clean folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.load import running
from firstlang.models import pretrained
from tests.conftest import ROOT, need_encoder

STEPS = re.findall(r"^([A-Z]+) (.*)", (ROOT / "Dockerfile").read_text().replace("\\\n", " "), re.MULTILINE)
BIN = Path(sys.executable).parent


def test_hadolint_passes():
    # The packages' versions are those of pyproject.toml, which hadolint can't see.
    done = subprocess.run([BIN / "hadolint", "--ignore", "DL3013", ROOT / "Dockerfile"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert dict(STEPS)["USER"] != "root"


@pytest.mark.parametrize(("bundle", "inside", "source"), [("", "", "models/starter"), ("./mine", "/bundle", "mine")])
def test_compose_mounts_a_bundle_by_one_variable(bundle, inside, source):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not on the PATH")
    env = os.environ | {"FIRSTLANG_BUNDLE": bundle}
    config = subprocess.check_output(["docker-compose", "config", "--format", "json"], cwd=ROOT, env=env)
    service = json.loads(config)["services"]["firstlang"]
    assert (service["read_only"], service["environment"]["FIRSTLANG_BUNDLE"]) == (True, inside)
    assert (service["volumes"][0]["source"], service["volumes"][0]["target"]) == (str(ROOT / source), "/bundle")


def test_the_images_commands_install_start_and_answer_the_readme(tmp_path):
    need_encoder(pretrained.WHISPER)
    source = tmp_path / "src"

    def moved(text):
        return re.sub(r"/(opt/firstlang|cache)\b", lambda path: f"{tmp_path}{path[0]}", text)

    clean = {name: value for name, value in os.environ.items() if not name.startswith(("FIRSTLANG_", "PYTHON"))}
    clean["PIP_COMPILE"] = "0"  # it would take most of the test's time
    second_stage = [i for i, (kind, _) in enumerate(STEPS) if kind == "FROM"][1]
    for kind, arguments in STEPS[:second_stage]:
        if kind == "COPY":
            *names, target = arguments.split()
            (source / target).mkdir(parents=True, exist_ok=True)
            for name in names:
                copy = (
                    shutil.copy if (ROOT / name).is_file() else lambda *both: shutil.copytree(*both, dirs_exist_ok=True)
                )
                copy(ROOT / name, source / target)
        elif kind == "RUN":
            command = moved(arguments).replace("python -m", f"{sys.executable} -m")
            subprocess.run(command, shell=True, cwd=source, env=clean, check=True)
    shutil.rmtree(source)
    assert {path.parent.name for path in tmp_path.glob("opt/**/firstlang/models/*/manifest.json")} == {
        "open",
        "starter",
    }

    last = dict(STEPS)
    env = dict(pair.split("=") for pair in moved(last["ENV"]).replace("$PATH", os.defpath).split())
    env["FIRSTLANG_HOST"] = "127.0.0.1"
    env["HF_HOME"] = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))  # one download for all tests
    with running(json.loads(last["CMD"]), cwd=tmp_path, **env) as server:
        check = json.loads(last["HEALTHCHECK"].partition("CMD")[2])
        assert subprocess.run(check, env=env | {"FIRSTLANG_PORT": str(server.port)}).returncode == 0
        used = []
        for curl in re.findall(r"^curl .*", (ROOT / "README.md").read_text(), re.MULTILINE):
            reply = subprocess.check_output(curl.replace("localhost:8000", server.url), shell=True, cwd=ROOT)
            used.append(json.loads(reply)["inputs_used"])
    assert used == [["text"], ["text", "ivector"], ["audio"]]
    shutil.rmtree(tmp_path / "opt")
