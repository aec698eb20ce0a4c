import json
import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]
CHECK = """
import json, app.main, firstlang.training.report as report
from pathlib import Path
from fastapi.testclient import TestClient
from firstlang.training.recipe import load_recipe
client = TestClient(app.main.app)
print(json.dumps([
    app.__file__,
    client.post("/predict/essay", json={"text": "I am agree."}).json()["bundle"].split("-")[0],
    [client.get(path).status_code for path in ("/", "/page/main.js")],
    list(load_recipe("papers").models),
    (Path(report.__file__).parent / "report.html").is_file(),
]))
"""


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_starter_recipes_and_page_come_along(tmp_path, way):
    if way == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (source,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is no git checkout")
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, source], check=True)
    output = subprocess.check_output(
        [sys.executable, "-c", CHECK], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
    )
    assert json.loads(output) == [str(site / "app/__init__.py"), "starter", [200, 200], ["gated", "vote"], True]
    assert (site / "bin" / "firstlang").is_file()


def test_the_starter_is_under_40_mb():
    assert sum(file.stat().st_size for file in (ROOT / "models" / "starter").iterdir()) < 40_000_000
