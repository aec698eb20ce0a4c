import doctest
import json
import subprocess
import sys
from importlib import import_module

import pandas as pd
import pytest

import firstlang
from tests.conftest import ROOT
from tests.conftest import firstlang as command
from tests.invented import people, write_csv

ROWS = people(12)


@pytest.fixture(scope="module")
def model(essay_folder):
    return firstlang.load(essay_folder)


@pytest.mark.parametrize(
    "name",
    ["firstlang", *(f"firstlang.interface.{path.stem}" for path in (ROOT / "firstlang/interface").glob("[a-z]*.py"))],
)
def test_the_docstrings_examples_run(name):
    assert doctest.testmod(import_module(name)).failed == 0


def test_every_public_name_loads_and_the_citation_has_the_version():
    assert all(getattr(firstlang, name) for name in firstlang.__all__)
    assert f"\nversion: {firstlang.__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert command("--version").out == f"firstlang {firstlang.__version__}\n"


def test_one_answer_loads_nothing_heavy_and_prints_nothing():
    script = (
        "import sys, firstlang; firstlang.load().predict('I am agree.'); firstlang.load().predict_many(['Me too.'])\n"
        "print([name for name in ('torch', 'sklearn', 'rich', 'pandas') if name in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_python_and_the_server_agree(paired_folder, client, stranger):
    options = {"model": "vote", "languages": ["polish", "German"], "priors": "uniform", "explain": True}
    answer = firstlang.load(paired_folder).predict(**stranger, **options)
    assert answer.as_dict() == client.post("/predict/fusion", json=stranger | options).json()
    assert (answer.label, answer.codes) == ("Polish", {"German": "de", "Polish": "pl"})


def test_strings_dicts_and_frames_give_the_same_answers_in_order(model):
    texts = [row["text"] for row in people(2, seed=3, habit=0.3)]
    frame = pd.DataFrame({"Essay": [*texts, None]}, index=list("abcdefg"))
    alone = [model.predict(text) for text in texts]
    assert model.predict_many(texts) == model.predict_many({"text": text} for text in texts) == alone
    assert model.predict_many(frame["Essay"])[:-1] == alone
    answers = model.predict_many(frame).to_pandas()
    assert answers["label"][:-1].tolist() == ["German", "Polish", "Spanish"] * 2
    assert answers.loc["b", "Polish"] == alone[1].probabilities["Polish"]
    assert answers["error"].notna().tolist() == [False] * 6 + [True]
    assert model.predict_many([]) == []


def test_a_frame_trains_quietly_what_the_command_trains(model, tmp_path, stranger, capsys):
    frame = pd.DataFrame([*people(20), {"id": "x", "l1": None, "text": "No label."}]).rename(columns={"l1": "tongue"})
    trained = firstlang.train(frame, label_column="tongue")
    trained.save(tmp_path / "bundle")
    expected = model.predict(stranger["text"]).probabilities
    assert firstlang.load(tmp_path / "bundle").predict(stranger["text"]).probabilities == pytest.approx(expected)
    assert capsys.readouterr() == ("", "")
    assert "no label" in trained.warnings[0]


def test_evaluate_gives_the_commands_json_and_can_be_cited(tmp_path):
    path = write_csv(tmp_path / "c.csv", ROWS)
    report = firstlang.evaluate(path, recipe="large", folds=3, audit=False, seed=4)
    flags = ("--recipe", "large", "--folds", 3, "--no-audit", "--seed", 4, "--json")
    assert json.loads(json.dumps(report)) == command("evaluate", path, *flags).lines()[0]
    assert (report["version"], report["recipe"]["name"], report["seed"]) == (firstlang.__version__, "large", 4)
    assert "Confusion" in report._repr_html_()

    firstlang.train(ROWS[::-1], recipe="large").save(tmp_path / "b")
    assert report["corpus_digest"] in (tmp_path / "b" / "README.md").read_text()
    assert firstlang.evaluate(ROWS[1:], bundle=tmp_path / "b", audit=False)["corpus_digest"] != report["corpus_digest"]


def test_pooled_frames_are_sources_of_their_own():
    frames = [pd.DataFrame(people(12, seed=seed)) for seed in (1, 2)]
    scored = firstlang.evaluate(frames, recipe="large", group_by="source", folds=2, audit=False).to_pandas()
    assert sorted(pd.crosstab(scored["id"].str[0], scored["fold"]).to_numpy().flat) == [0, 0, 36, 36]


def test_a_notebook_shows_text_as_text(model, stranger):
    shown = model.predict(f"<b>such whole possibility</b> {stranger['text']}", explain=True)._repr_html_()
    assert shown.count("<b>") == 1
    assert "<b>Polish</b>" in shown


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda model: model.predict(["a", "b"]), "predict_many"),
        (lambda model: model.predict(), "no input"),
        (lambda model: model.predict("a", priors="flat"), "uniform"),
        (lambda model: model.predict("a", ivector=[[1]]), "flat list"),
        (lambda model: model.predict(audio="absent.wav"), "absent.wav"),
        (lambda model: model.predict_many("one string"), "a list of strings"),
        (lambda model: model.predict_many(["a"], model="forest"), "no such model"),
        (lambda model: model.predict_many([{"body": "a"}]), "`text_column`"),
        (lambda model: firstlang.load("absent"), "no bundle"),
        (lambda model: firstlang.train(ROWS[:-7]), "`other_below=10`"),
        (lambda model: firstlang.evaluate(ROWS, bundle=model, folds=3), "takes no"),
    ],
)
def test_a_mistake_is_a_firstlang_error_that_names_no_flag(model, mistake, message):
    with pytest.raises(firstlang.FirstlangError, match=message) as raised:
        mistake(model)
    assert "--" not in str(raised.value)
