import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings

from benchmarks.stand_in import answer, completion, standing_in, text_in
from firstlang.app.factory import create_app
from firstlang.app.settings import Settings
from firstlang.cli.main import main
from firstlang.models import pretrained
from firstlang.models.bundle.storage import load_bundle
from firstlang.models.errors import UnavailableError
from firstlang.models.llm import client as llm_client
from firstlang.training.progress import kept_warnings
from tests.invented import HABITS, people, write_csv

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
ROOT = Path(__file__).parent.parent
LLM_KEY = "sk-open-sesame"
ALL_INPUTS = ("text", "transcript", "ivector")


def pytest_collection_modifyitems(items):
    """The installs take longest, so they start first."""
    items.sort(key=lambda item: item.path.parent.name != "project")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def lines(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


def firstlang(*arguments):
    """Runs the command in this process. A traceback fails the test."""
    out, err = io.StringIO(), io.StringIO()
    argv = mock.patch.object(sys, "argv", ["firstlang", *map(str, arguments)])
    with (
        argv,
        mock.patch.dict(os.environ),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as end,
    ):
        main()
    return Outcome(end.value.code or 0, out.getvalue(), err.getvalue())


def trained(folder, *corpora, recipe=None, flags=()):
    if recipe:
        (folder / "recipe.toml").write_text(recipe)
        flags = ("--recipe", folder / "recipe.toml", *flags)
    paths = [write_csv(folder / f"corpus{i}.csv", rows) for i, rows in enumerate(corpora)]
    outcome = firstlang("train", *paths, "--out", folder / "bundle", *flags)
    assert outcome.status == 0, outcome.err
    return folder / "bundle"


def client_for(bundle, **values):
    return TestClient(create_app(Settings(bundle=bundle, log_requests=False, **values)))


def need_encoder(name):
    try:
        pretrained.load("AutoConfig", name)
    except UnavailableError:
        pytest.skip(f"{name} can't be downloaded here")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["FIRSTLANG_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def warnings():
    with kept_warnings() as kept:
        yield kept


@pytest.fixture
def reader(monkeypatch, tmp_path):
    """A language model that the settings name. It knows the invented habits, unless a test sets its `respond`."""

    def by_habits(request):
        words = text_in(request).lower().replace(".", "").split()
        label = max(HABITS, key=lambda label: sum(map(words.count, HABITS[label])))
        return completion(answer({label: 0.6}, evidence=[{"quote": HABITS[label][0], "reason": "A habit"}]))

    monkeypatch.setattr(llm_client, "FIRST_PAUSE", 0.01)
    with standing_in(by_habits) as server:
        settings = {"LLM_URL": server.url, "LLM_MODEL": "stand-in", "LLM_KEY": LLM_KEY, "CACHE_DIR": tmp_path / "cache"}
        for name, value in settings.items():
            monkeypatch.setenv(f"FIRSTLANG_{name}", str(value))
        yield server


@pytest.fixture(scope="session")
def data():
    folder = (ROOT / os.environ.get("DATA", "../shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip("the real corpora are absent; DATA names their folder")
    return folder


@pytest.fixture(scope="session")
def paired_folder(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("paired"), people(20, ALL_INPUTS), flags=("--extractor", "lab"))


@pytest.fixture(scope="session")
def essay_folder(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("essays"), people(20))


@pytest.fixture(scope="session")
def paired(paired_folder):
    return load_bundle(paired_folder)


@pytest.fixture(scope="session")
def client(paired_folder):
    return client_for(paired_folder)


@pytest.fixture(scope="session")
def starter():
    return client_for(None)


@pytest.fixture(scope="session")
def stranger():
    """A Polish speaker whom no bundle has seen."""
    return {name: people(1, ALL_INPUTS, seed=9, habit=0.2)[1][name] for name in ALL_INPUTS}
