"""The researcher's page, run from top to bottom as it is written."""

import re
import shlex

from tests.conftest import ROOT, firstlang
from tests.invented import HABITS, people, write_csv


def test_the_worked_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "essays.csv", [{**row, "prompt": number % 2} for number, row in enumerate(people(10))])
    names = {}
    for language, block in re.findall(
        r"```(sh|python)\n(.*?)```", (ROOT / "docs/researcher.md").read_text(), re.DOTALL
    ):
        if language == "python":
            exec(block, names)
        else:
            outcome = firstlang(*shlex.split(block)[1:])
            assert outcome.status == 0, outcome.err
    assert names["report"]["comparisons"][0]["documents"] == 30
    first = names["features"].iloc[0]
    assert first["pattern"] in HABITS[first["language"]]
    assert all((tmp_path / name).exists() for name in ("report.html", "features.html", "folds.csv"))
