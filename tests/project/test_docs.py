"""The commands and recipes in the README and the docs, run as they are written."""

import re
import shlex
import shutil

import pytest

from firstlang.app.settings import READ_ELSEWHERE, Settings
from firstlang.training.members.kinds import check_kinds
from firstlang.training.recipe import Recipe, load_recipe
from tests.conftest import ROOT, firstlang
from tests.invented import people, write_csv

PAGES = {path.name: path.read_text() for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def test_the_readmes_commands_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "essays.csv", people(10))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if re.match("firstlang (?!serve)", line)]
    assert {command[0] for command in commands} == {"train", "evaluate", "predict"}
    for command in commands:
        outcome = firstlang(*command)
        assert outcome.status == 0, (command, outcome.err)


@pytest.mark.parametrize("page", ["README.md", "python.md", "engineer.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "essays.csv", people(10))
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["firstlang"].__all__


def test_the_teachers_page_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class").mkdir()
    for name, row in zip(("Anna.txt", "Ben.md", "Ben-2.txt"), people(1), strict=True):
        (tmp_path / "class" / name).write_text(row["text"])
    _, mixed = (firstlang(*shlex.split(block)[1:]) for block in blocks("teacher.md", "sh"))
    assert ("2 people" in mixed.out, "Anna" in (tmp_path / "class.html").read_text()) == (True, True)


def test_the_docs_recipes_are_valid(tmp_path):
    recipes = [block for page in PAGES for block in blocks(page, "toml")]
    assert recipes
    for text in recipes:
        (tmp_path / "mine.toml").write_text(text)
        check_kinds(recipe := load_recipe(str(tmp_path / "mine.toml")))
        assert recipe.models


def test_every_setting_is_documented():
    for name in (*Settings.model_fields, *READ_ELSEWHERE):
        assert f"`FIRSTLANG_{name.upper()}`" in PAGES["deployment.md"]
    for name in set(Recipe.model_fields) - {"name"}:
        assert f"`{name}`" in PAGES["recipes.md"]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for file, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)", PAGES[page])):
        target = folder / (file or page)
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else ()
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings], anchor
