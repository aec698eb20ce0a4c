import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from firstlang.models.bundle import storage, swapping
from firstlang.models.bundle.storage import load_bundle, save_bundle
from firstlang.models.errors import BundleError
from firstlang.models.inference.predictor import Predictor
from tests.conftest import firstlang


@pytest.fixture
def folder(essay_folder, tmp_path):
    return shutil.copytree(essay_folder, tmp_path / "bundle")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_bundle_is_json_a_card_and_mapped_arrays(folder):
    assert {path.suffix for path in folder.iterdir()} == {".json", ".md", ".npy"}
    assert isinstance(load_bundle(folder).groups["essay"].tables["text"].rows.base, np.memmap)
    card = (folder / "README.md").read_text()
    assert "Polish (20)" in card
    assert "no ground for a decision about a person" in card


@pytest.mark.parametrize(
    ("name", "damage", "why"),
    [
        ("001.npy", lambda data: data[:-10], "truncated or altered"),
        ("000.npy", lambda data: data[:-1] + b"x", "truncated or altered"),
        ("002.npy", None, "missing"),
        ("manifest.json", None, "missing"),
        ("manifest.json", lambda data: data[:500], "truncated"),
        ("manifest.json", lambda data: data.replace(b'"Polish"', b'"Czech"'), "altered"),
        ("manifest.json", lambda data: data.replace(b'"firstlang_format": 2', b'"firstlang_format": 99'), "newer"),
    ],
)
def test_damage_is_named_with_its_file(folder, name, damage, why):
    file = folder / name
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    outcome = firstlang("info", "--bundle", folder)
    assert outcome.status == 1
    assert name in outcome.err
    assert why in outcome.err


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_damaged_bundle_stops_start_up(folder, workers):
    (folder / "000.npy").write_bytes(b"")
    command = [sys.executable, "-m", "firstlang", "serve", "--bundle", folder, "--port", "0", "--workers", workers]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode
    assert "000.npy: is truncated" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_strangers_manifest_cannot_point_outside_the_arrays(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["bundle"]["groups"]["essay"]["tables"]["text"]["sizes"][0] += 10**6
    manifest["checksum"] = storage._digest(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(BundleError, match="don't match"):
        load_bundle(folder)


def test_a_model_that_misses_its_probe_is_refused(folder):
    bundle = load_bundle(folder)
    models = bundle.tracks["essay"].models
    models["joined"] = replace(models["joined"], probe=(2.0, 0.0, 0.0))
    with pytest.raises(BundleError, match="recorded answer"):
        Predictor(bundle).warm_up()


def test_a_full_disk_leaves_the_old_bundle(folder, paired, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = contents(folder)
    monkeypatch.setattr(np, "save", full)
    with pytest.raises(BundleError, match="No space left"):
        save_bundle(paired, folder)
    assert contents(folder) == before
    assert list(folder.parent.iterdir()) == [folder]


def test_a_kill_while_saving_leaves_the_old_bundle(folder, paired_folder):
    before = contents(folder)
    script = (
        "import os, pathlib, sys; from firstlang.models.bundle import storage\n"
        "storage.model_card = lambda _: os.kill(os.getpid(), 9)\n"
        "storage.save_bundle(storage.load_bundle(pathlib.Path(sys.argv[1])), pathlib.Path(sys.argv[2]))"
    )
    assert subprocess.run([sys.executable, "-c", script, paired_folder, folder]).returncode == -9
    assert contents(folder) == before


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_bundle_is_replaced_whole(folder, paired, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(swapping, "_exchange", lambda *_: False)
    save_bundle(paired, folder)
    assert "fusion" in load_bundle(folder).tracks
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_a_folder_that_is_no_bundle_is_left_alone(tmp_path, essay_folder, name):
    (tmp_path / name).write_text("{}")
    outcome = firstlang("train", essay_folder.parent / "corpus0.csv", "--out", tmp_path)
    assert "is not a bundle" in outcome.err
    assert contents(tmp_path) == {name: b"{}"}


def test_a_users_file_inside_a_bundle_is_not_lost(folder, paired):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(BundleError, match=r"notes\.txt"):
        save_bundle(paired, folder)


def test_it_serves_from_elsewhere_with_nothing_writable_and_no_heavy_import(folder, tmp_path):
    script = (
        "import sys, numba.core.caching as caching\n"
        "caching.CacheImpl._locator_classes = []\n"  # what numba finds on a read-only file system, even as root
        "from fastapi.testclient import TestClient; from app.main import app\n"
        "print(TestClient(app).post('/predict/essay', json={'text': 'such whole possibility ' * 20}).json()['label'])\n"
        "print([name for name in ('sklearn', 'torch', 'nltk', 'firstlang.training') if name in sys.modules])\n"
        "import threadpoolctl; print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()})"
    )
    for path in (*folder.iterdir(), folder):
        path.chmod(0o555)
    env = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name} | {
        "FIRSTLANG_BUNDLE": "bundle"
    }
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["Polish", "[]", "{1}"], done.stderr
