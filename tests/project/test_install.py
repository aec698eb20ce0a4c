import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]
CHECK = """
import json, sys, firstlang
from firstlang.training.recipe import load_recipe

bundles = [firstlang.load(name).predict("I am agree.").bundle.split("-")[0] for name in ("starter", "open")]
heavy = [name for name in ("torch", "sklearn") if name in sys.modules]
rows = [{"l1": l1, "text": f"{word} it is {n} times"} for l1, word in (("A", "yes"), ("B", "no")) for n in range(10)]
firstlang.train(rows, "large").save("mine")
page = firstlang.evaluate(rows, bundle="mine", audit=False).to_html()
print(json.dumps([firstlang.__file__, bundles, heavy, list(load_recipe("papers").models), "<table" in page]))
"""
SERVE = """
from fastapi.testclient import TestClient
from app.main import app
print([TestClient(app).get(path).status_code for path in ("/", "/page/main.js", "/models")])
"""
DATA_FILES = (
    "py.typed",
    "models/llm/prompt.txt",
    "training/data/learners/essays.csv",
    "training/data/learners/README.md",
)


def test_an_install_brings_everything_and_no_file_of_the_users_shadows_it(tmp_path):
    """From a wheel, built from what git has, as `pip install git+URL` does."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    site, work = tmp_path / "site", tmp_path / "work"
    subprocess.run([*PIP, "install", "--no-deps", "--no-compile", "--target", site, f"git+{ROOT.as_uri()}"], check=True)
    assert {path.name for path in site.iterdir() if "-" not in path.name} == {"app", "bin", "firstlang"}
    assert all((site / "firstlang" / name).is_file() for name in DATA_FILES)
    work.mkdir()
    for cache in (*ROOT.glob("models/**/__pycache__"), *ROOT.glob("training/**/__pycache__")):
        # The compiled loops, to save half a minute; the image's test starts without them.
        target = site / "firstlang" / cache.relative_to(ROOT)
        shutil.copytree(cache, target, ignore=shutil.ignore_patterns("*.pyc", "*.tmp.*"))

    def run(script):
        return subprocess.check_output(
            [sys.executable, "-c", script], cwd=work, env=os.environ | {"PYTHONPATH": str(site)}, text=True
        )

    assert run(SERVE) == "[200, 200, 200]\n"
    for name in ("models", "app", "training"):
        (work / f"{name}.py").write_text("raise SystemExit('a file of the user was imported')")
    assert json.loads(run(CHECK)) == [
        str(site / "firstlang/__init__.py"),
        ["starter", "open"],
        [],
        ["gated", "vote"],
        True,
    ]
