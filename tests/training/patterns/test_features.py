import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firstlang
from firstlang.training.patterns.evidence import Contrast
from firstlang.training.patterns.tokens import tokens_of
from tests import browsing
from tests.conftest import firstlang as command
from tests.invented import LABELS, essay, write_csv

browser = browsing.browser
HABIT, SCRIPT = "I am agree with", "<script>alert(1)</script>"


def planted(each=30):
    """Most Polish writers got the prompt on glaciers, and share a habit whatever their prompt."""
    rng, rows = np.random.default_rng(0), []
    for number, label in enumerate(LABELS * each):
        turn = number // 3 % 10
        prompt = "ice" if turn < (8 if label == "Polish" else 2) else ("work", "food")[number // 3 % 2]
        words = essay(label, rng, habit=0).split()
        for extra in ["glacier"] * 3 * (prompt == "ice") + [HABIT] * (label == "Polish" and rng.random() < 0.8):
            words.insert(rng.integers(len(words)), extra)
        rows.append({"id": number, "author": number, "l1": label, "topic": prompt, "text": " ".join(words)})
    return rows


def patterns(found, label="Polish"):
    return [row["pattern"] for row in found if row["language"] == label]


def test_with_control_the_habit_is_first_and_whole_and_the_topic_word_is_gone(tmp_path):
    rows = planted()
    uncontrolled = firstlang.features(rows)
    assert "glacier" in patterns(uncontrolled)
    assert "add prompt to `control`" in uncontrolled.warnings[0]

    flags = ("--control", "prompt", "--examples", 2, "--out", tmp_path / "f.csv")
    outcome = command("features", write_csv(tmp_path / "c.csv", rows), *flags)
    assert (outcome.status, "Warning" in outcome.err) == (0, False)
    first, *rest = csv.DictReader((tmp_path / "f.csv").open())
    assert [first[key] for key in ("language", "pattern", "use", "evidence")] == ["Polish", HABIT, "more", "firm"]
    assert int(first["authors"]) == int(first["uses"]) == sum(HABIT in row["text"] for row in rows)
    assert 1 < float(first["low"]) < float(first["ratio"]) < float(first["high"])
    assert f"[{HABIT}]" in first["example_2"]
    # Nor is the habit listed again in pieces, or as something that the others lack.
    assert [row["pattern"] for row in rest if "glacier" in row["pattern"] or "agree" in row["pattern"]] == []
    assert firstlang.features(rows, control=["prompt"]).to_pandas()["pattern"].tolist()[1:] == [
        row["pattern"].removeprefix("'") for row in rest
    ]


def test_a_few_prolific_writers_or_one_prompt_make_no_pattern():
    rows = planted()
    polish = [row for row in rows if row["l1"] == "Polish"]
    for row in (row for row in polish if row["topic"] == "ice"):
        row["text"] += " We ski in snow."
    rng = np.random.default_rng(1)
    rows += [
        {**row, "id": f"{row['id']}-{n}", "text": essay("Polish", rng, habit=0) + f" {HABIT} it moreover"}
        for row in polish[6:10]
        for n in range(8)
    ]
    found = firstlang.features(rows, ["prompt"])
    assert HABIT in patterns(found)[0]
    assert not [r for r in found if "ski" in r["pattern"] or ("moreover" in r["pattern"] and r["evidence"] == "firm")]


def test_missing_words_grammar_and_typing_are_readable():
    rng, rows = np.random.default_rng(2), []
    for label in LABELS * 25:
        text = essay(label, rng, 200, habit=0)
        noun, adjective = rng.choice(["car", "table", "river", "door"]), rng.choice(["red", "tall", "cheap", "ugly"])
        habits = {
            "Polish": text.replace(" the ", " "),
            "German": text.replace(". ", " . ", 2),
            "Spanish": f"{text} Those {noun}s {adjective}.",
        }
        rows.append({"l1": label, "text": habits[label] + (" Those go." if label != "Spanish" else "")})
    firm = {(r["language"], r["use"], r["pattern"]) for r in firstlang.features(rows) if r["evidence"] == "firm"}
    assert {("Polish", "less", "the"), ("German", "more", "a space before a full stop")} <= firm
    assert any("NOUN-s" in pattern for label, use, pattern in firm if (label, use) == ("Spanish", "more"))


def test_the_test_and_the_interval_hold_for_bursty_writers_of_many_texts():
    rng, z, covered = np.random.default_rng(0), [], []
    author = np.repeat(np.arange(120), rng.integers(1, 6, 120))
    inside, words = author < 35, rng.integers(50, 300, len(author))
    stratum = rng.integers(0, 3, len(author)) + inside
    contrast = Contrast(inside, words, author, stratum)
    for _ in range(300):
        rates = 0.004 * (1 + stratum) * rng.gamma(2, 0.5, 120)[author] * words
        z.append(contrast.z(rng.poisson(rates)))
        doubled = contrast.rates(rng.poisson(rates * (1 + inside)))
        covered.append(doubled.low < 2 < doubled.high)
    assert 0.01 < np.mean(np.abs(z) > 1.96) < 0.08
    assert np.mean(covered) > 0.9


def test_rates_without_strata_are_plain_rates():
    contrast = Contrast(np.array([1, 1, 0, 0], bool), np.array([100, 400, 500, 500]), np.arange(4), np.zeros(4, int))
    rates = contrast.rates(np.array([2, 3, 1, 1]))
    assert (rates.rate, rates.other_rate, rates.ratio) == pytest.approx((10, 2, (5.5 / 500) / (2.5 / 1000)))


@given(st.lists(st.text("ab .,'\n😀İ", max_size=30), min_size=1, max_size=4))
def test_every_counted_pattern_is_found_where_it_was_counted(texts):
    tokens = tokens_of(texts)
    for layer, length, starts, numbers in tokens.ngrams():
        for start, number in zip(starts[:3], numbers, strict=False):
            assert tokens.find(tokens.pattern_at(layer, start, length)).tolist() == starts[numbers == number].tolist()
            assert tokens.text_of[start] == tokens.text_of[start + length - 1]
            assert tokens.quote(start, length).match.strip()


def test_a_control_that_is_missing_or_leaves_nothing_is_named(tmp_path):
    rows = [{**row, "topic": row["l1"]} for row in planted(10)]
    found = firstlang.features(rows, "prompt")
    assert (list(found), "Polish (0 of 10)" in found.warnings[0]) == ([], True)
    assert "Nothing can be said" in found.to_html()
    path = write_csv(tmp_path / "c.csv", rows)
    assert "--level-column" in command("features", path, "--control", "level", "--out", tmp_path / "f.md").err
    assert "would replace the input" in command("features", path, "--out", path).err


def test_the_page_keeps_text_as_text_and_fits_a_phone(browser, tmp_path):
    rows = [
        {**r, "l1": r["l1"].replace("Polish", SCRIPT), "text": r["text"].replace(HABIT, f"{HABIT}<b>")}
        for r in planted()
    ]
    assert command("features", write_csv(tmp_path / "c.csv", rows), "--out", tmp_path / "f.html").status == 0
    with browsing.opened(browser, (tmp_path / "f.html").read_text(), browsing.PHONE) as page:
        assert "add prompt to --control" in page.inner_text(".doubts")
        assert page.inner_text("#language-1").startswith(SCRIPT)
        assert f"{HABIT}<b>" in page.inner_text("main")
        assert page.locator("script, .line b").count() == 0
        assert not browsing.overflows(page)
        assert browsing.serious_violations(page) == []
