import re

import numpy as np
import pytest
from bs4 import BeautifulSoup

import firstlang
from firstlang.training.report.findings import share
from tests import browsing
from tests.conftest import firstlang as command
from tests.invented import essay, people, write_csv

browser = browsing.browser
SCRIPT = "<script>alert(1)</script>"
QUICK = 'spaces = ["bow1"]\nsvm_spaces = ["rchar3", "bow1"]\nfolds = 2\n[models.joined]'


class Reported:
    def __init__(self, folder, rows, *flags, recipe=QUICK):
        (folder / "quick.toml").write_text(recipe)
        flags = flags if "--bundle" in flags else (*flags, "--recipe", folder / "quick.toml", "--folds", 3)
        outcome = command(
            "evaluate", write_csv(folder / "c.csv", rows), *flags, "--json", "--report", folder / "r.html"
        )
        (self.json,), self.err, self.html = outcome.lines(), outcome.err, (folder / "r.html").read_text()
        self.soup = BeautifulSoup(self.html, "html.parser")

    def text(self, selector="main"):
        return " ".join(self.soup.select_one(selector).get_text(" ").split())


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """Three models, a comparison, a topic that gives the label away, and markup wherever a user can put it."""
    folder = tmp_path_factory.mktemp("report")
    rows = [
        {**row, "id": f"<i>{n}", "l1": row["l1"].replace("German", SCRIPT), "text": f"<img src=x> {row['text']}"}
        | {"topic": n % 3 if n % 5 else n // 5 % 3, "CEFR": "ABC"[n // 3 % 3]}
        for n, row in enumerate(people(20, habit=0.05))
    ]
    theirs = write_csv(folder / "<b>.csv", [{"id": row["id"], "prediction": "Polish"} for row in rows[1:]])
    return Reported(folder, rows, "--against", theirs, recipe=f"{QUICK}\n[models.vote]\n[models.baseline]")


def test_topic_and_cefr_are_found(full):
    assert "the prompt alone gives accuracy" in full.text("#finding .doubts")
    assert re.search(r"the prompt alone [\d. ]+ shortcut the level alone [\d. ]+ no shortcut", full.text("#audit"))


def test_a_check_that_did_not_run_gives_no_all_clear(tmp_path):
    plain = Reported(tmp_path, people(10))
    for place in ("#finding", "#audit"):
        assert "no prompt column was found; name it with --prompt-column" in plain.text(place)
    assert "This is no all-clear" in plain.text("#audit")
    assert "the prompt" in plain.json["audit"]["essay"]["not_run"]


def test_the_terminals_warnings_come_first(tmp_path, essay_folder):
    rows = [*people(20)[:12], {"id": "x", "l1": "", "text": "It has no label."}]
    report = Reported(tmp_path, rows, "--bundle", essay_folder, "--priors", "uniform")
    warnings = re.findall("Warning: (.*)", report.err)
    assert [item.get_text() for item in report.soup.select("#finding .warning li")] == [f"{w}." for w in warnings]
    before = report.text().partition("The best model")[0]
    assert all(words in before for words in ("trained on 12 of these 12", "1 with no label", "priors were changed"))
    assert "The audit did not run" in report.text("#audit")
    assert "not checked for shortcuts" in report.text("#finding")


def test_it_opens_with_the_best_model_tested_against_the_next(full):
    essay = full.json["tracks"]["essay"]
    best, models, opening = essay["best"], essay["models"], full.text("main > :first-child")
    first, second, _ = sorted((model["accuracy"] for model in models.values()), reverse=True)
    assert (models[best["model"]]["accuracy"], models[best["next"]]["accuracy"]) == (first, second)
    assert best["against_next"]["difference"] == pytest.approx(first - second)
    low, high = models[best["model"]]["intervals"]["accuracy"]
    assert f"best model is {best['model']}, with accuracy {first:.3f} (95% interval {low:.3f} to {high:.3f})" in opening
    assert first > second
    assert f"Its lead over the next, {best['next']}, is {first - second:+.3f}" in opening
    assert best["against_next"]["p"] > 0.05
    assert "may well be chance. It was picked from 3 models on these same folds" in opening
    assert all(full.soup.select_one(link["href"]) for link in full.soup.select("nav a"))


def test_a_bundle_is_held_against_the_commonest_label_of_the_test(essay_folder):
    rows = people(12, labels=("Spanish",), seed=3, habit=0) + people(2, seed=4)
    page = firstlang.evaluate(rows, bundle=essay_folder).to_html()
    assert f"always naming the commonest label here, Spanish, which gives {14 / 18:.3f}" in page
    assert "It beats" not in page


def test_each_part_names_its_model(full):
    essay = full.json["tracks"]["essay"]
    for title in ("Each language, with", "Confusion matrix of", "Surest mistakes of", "Reliability of"):
        assert f"{title} {essay['default']}" in full.text()
    assert "These belong to no model" in full.text("#features")
    assert "Essay, with joined" in full.text("#audit")
    assert f"may differ from the table's {essay['models']['joined']['accuracy']:.3f}" in full.text("#audit")


def test_the_json_has_every_figure(full):
    def numbers(value):
        if isinstance(value, dict | list):
            return [n for item in (value.values() if isinstance(value, dict) else value) for n in numbers(item)]
        return [abs(value)] if isinstance(value, int | float) else []

    held = {shown for n in numbers(full.json) for shown in (f"{n:.2f}", f"{n:.3f}", share(n))}
    text = " ".join(full.text(f"#{s['id']}") for s in full.soup.select("section")[:-2]).replace("< 0.001", "")
    shown = set(re.findall(r"\d+\.\d+", text))
    assert len(shown) > 50
    assert shown - held == set()


def test_it_is_accessible_and_text_stays_text(browser, full):
    with browsing.opened(browser, full.html) as page:
        assert not browsing.overflows(page)
        page.set_viewport_size(browsing.PHONE)
        assert all(text in page.inner_text("main") for text in (SCRIPT, "<img src=x>", "<i>", "<b>.csv"))
        assert page.locator("script, i, img:not([src^='data:'])").count() == 0
        assert not browsing.overflows(page)
        assert browsing.serious_violations(page) == []


def test_thirty_long_labels_lose_nothing_on_a_phone_or_on_paper(browser, tmp_path):
    rng, labels = (
        np.random.default_rng(0),
        [f"Language {n:02} of the far northern {'high' * n}lands" for n in range(30)],
    )
    rows = [{"l1": x, "text": f"{essay('Polish', rng, 10)} habit{n}"} for n, x in enumerate(labels) for _ in range(10)]
    (tmp_path / "quick.toml").write_text(QUICK)
    html = firstlang.evaluate(rows, tmp_path / "quick.toml", folds=2, audit=False).to_html()
    with browsing.opened(browser, html, browsing.PHONE) as page:
        assert not browsing.overflows(page)
        assert page.locator(".matrix td").count() == 900
        page.locator(".matrix td").last.scroll_into_view_if_needed()
        assert page.locator(".matrix tbody th").last.bounding_box()["x"] >= 0  # a row's label stays in sight

        page.emulate_media(media="print")
        page.set_viewport_size({"width": 688, "height": 1000})  # A4, less its margins
        assert not browsing.overflows(page)
        assert page.evaluate("[...document.querySelectorAll('.scrolls')].every(s => s.scrollWidth <= s.clientWidth)")
