import csv
import json

import numpy as np
import openpyxl
import pytest

from firstlang.models.bundle.storage import load_bundle
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import Sample
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.ensemble.assembly import fit_bundle
from firstlang.training.recipe import FOLDER, load_recipe
from firstlang.training.run import Run
from tests.conftest import ALL_INPUTS, firstlang, need_encoder, trained
from tests.invented import essay, people, write_csv


def test_trainer_command_line_and_server_agree(paired_folder, client, stranger, tmp_path):
    in_memory = fit_bundle(
        load_corpus([paired_folder.parent / "corpus0.csv"], CorpusOptions()), Run(load_recipe("default"))
    )
    (tmp_path / "one.json").write_text(json.dumps(stranger))
    for model in in_memory.tracks["fusion"].models:
        trainer = Predictor(in_memory).predict(
            Sample(**{**stranger, "ivector": np.array(stranger["ivector"])}), Options(model)
        )
        (command,) = firstlang("predict", tmp_path / "one.json", "--bundle", paired_folder, "--model", model).lines()
        server = client.post("/predict/fusion", json={**stranger, "model": model}).json()
        assert command["probabilities"] == server["probabilities"] == pytest.approx(trainer.probabilities, abs=1e-6)


def test_predict_takes_files_folders_and_tables(essay_folder, tmp_path, stranger):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "007.txt").write_text(stranger["text"])
    table = write_csv(
        tmp_path / "t.csv", [{"id": "a", "answer": stranger["text"]}, {"id": "b", "answer": "x" * 100_001}]
    )
    outcome = firstlang("predict", tmp_path / "texts" / "007.txt", tmp_path / "texts", table, "--bundle", essay_folder)
    lines = [json.loads(line) for line in outcome.out.splitlines()]
    assert [(line["id"], line.get("label")) for line in lines] == [("007", "Polish")] * 2 + [
        ("a", "Polish"),
        ("b", None),
    ]
    assert outcome.status == 1
    assert "t.csv, row 3" in outcome.err


def test_an_id_stays_text_in_every_table(essay_folder, tmp_path, stranger):
    table = write_csv(
        tmp_path / "in.csv", [{"id": "=1+1", "text": stranger["text"]}, {"id": "<b>|%", "text": "Hello there"}]
    )
    for suffix in ("csv", "xlsx", "md", "tex", "json"):
        assert firstlang("predict", table, "--bundle", essay_folder, "--out", tmp_path / f"out.{suffix}").status == 0
    assert next(csv.DictReader((tmp_path / "out.csv").open()))["id"] == "'=1+1"
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert r"\<b\>\|%" in (tmp_path / "out.md").read_text()
    assert r"\textless{}b\textgreater{}\textbar{}\%" in (tmp_path / "out.tex").read_text()
    assert json.loads((tmp_path / "out.json").read_text())[0]["id"] == "=1+1"


def test_info_shows_the_voters_in_order(tmp_path):
    recipe = """
        [models.baseline]
        [models.vote]
        weighted = true
        voters = ["pos2", "rchar6+ivector"]
        tracks = ["speech"]
    """
    printed = firstlang("info", "--bundle", trained(tmp_path, people(10, ALL_INPUTS[1:]), recipe=recipe)).out
    assert [
        line.split()[:2] for line in printed.splitlines() if "transcript:" in line and line.split()[0].isdigit()
    ] == [
        ["1", "transcript:pos2"],
        ["2", "transcript:rchar6+ivector"],
    ]


def test_texts_too_short_for_a_space_leave_it_out(tmp_path):
    rows = [{"l1": label, "text": f"{word} {i}"} for i in range(10) for label, word in (("A", "yes"), ("B", "nope"))]
    outcome = firstlang("train", write_csv(tmp_path / "a.csv", rows), "--out", tmp_path / "b")
    assert "text:bow4" in outcome.err
    for model in load_bundle(tmp_path / "b").tracks["essay"].models:
        answer = firstlang("predict", tmp_path / "a.csv", "--bundle", tmp_path / "b", "--model", model).lines()[0]
        assert answer["probabilities"]["A"] > 0.5


def test_the_sparse_solvers_train_the_default_recipe(tmp_path, stranger):
    bundle = trained(
        tmp_path, people(12), recipe='extends = "default"\ngram_limit = 0\nsvm_spaces = ["rchar4", "bow1"]'
    )
    for model in ("vote", "joined", "stack"):
        assert Predictor(load_bundle(bundle)).predict(Sample(stranger["text"]), Options(model)).label == "Polish"


def test_best_stacks_a_frozen_encoder(tmp_path):
    need_encoder("FacebookAI/roberta-base")
    recipe = 'extends = "best"\nspaces = ["pos1"]\nsvm_spaces = ["pos1"]'
    bundle = load_bundle(trained(tmp_path, people(10, labels=("German", "Polish"), habit=0.3), recipe=recipe))
    answer = Predictor(bundle).predict(Sample(essay("Polish", np.random.default_rng(9), 2400, 0.2)))
    assert "text:encoder" in bundle.tracks["essay"].models["best"].members
    assert (answer.model, answer.label, answer.warnings[0].code) == ("best", "Polish", "text_cut")


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.toml")), ids=lambda path: path.stem)
def test_each_built_in_recipe_is_valid(path):
    assert load_recipe(path.stem).models


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("spacse = []\n[models.joined]", "spacse: is not a setting"),
        ('spaces = ["chr3"]\n[models.joined]', '"chr3" is no feature space'),
        ("[models.forest]", "models.forest"),
        ('default = "x"\n[models.joined]', "not among the models"),
        ('extends = "r.toml"', "extends itself"),
        ("[models", "is not TOML"),
        ('[models.vote]\nvoters = ["ivector"]', "needs an input that essay lacks"),
    ],
)
def test_a_bad_recipe_is_one_message(essay_folder, tmp_path, recipe, message):
    (tmp_path / "r.toml").write_text(recipe)
    outcome = firstlang(
        "train", essay_folder.parent / "corpus0.csv", "--out", tmp_path / "b", "--recipe", tmp_path / "r.toml"
    )
    assert outcome.status == 1
    assert message in outcome.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train absent.csv --out b", "absent.csv: there is no such file"),
        ("train {corpus} --out b --recipe nope", "one of best, default"),
        ("train {corpus} --out b --languages Polish,Klingon", "Klingon is not a label"),
        ("train {corpus} --out b --group-by topic", 'no column "topic"'),
        ("train {corpus} --out b --label-map absent.csv", "absent.csv: No such file"),
        ("train {corpus} --out b --recipe gated --device abacus", 'device "abacus"'),
        ("evaluate {corpus} --table out.doc", "the extension picks the format"),
        ("evaluate {corpus} --bundle b --folds 3", "takes no --recipe"),
        ("predict {corpus} --model forest", "--model: there is no such model"),
        ("embed {corpus} --out v.json", "is not a recording"),
    ],
)
def test_a_mistake_is_one_message(essay_folder, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    outcome = firstlang(*command.format(corpus=essay_folder.parent / "corpus0.csv").split())
    assert (outcome.status, outcome.out) == (1, "")
    assert message in outcome.err
