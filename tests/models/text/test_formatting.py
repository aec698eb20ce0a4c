import html
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firstlang
from firstlang.models.text.formatting import unformatted, without_repeats
from tests.conftest import ROOT
from tests.invented import COMMON, essay, people

TEXT = f'I know a well-known café, "Tom & Jo\'s". {essay("Polish", np.random.default_rng(1), 90)}'
WORDS = st.lists(st.sampled_from([*COMMON, "well-known", "R&D", "it's", "a<b", "3 > 2"]), min_size=1, max_size=40)


@pytest.fixture(scope="module")
def model(essay_folder):
    return firstlang.load(essay_folder)


def codes(answer):
    return [warning.code for warning in answer.warnings]


@given(WORDS.map(" ".join), st.integers(12, 80))
def test_markup_spacing_and_wrapping_leave_no_trace(text, width):
    first, _, rest = html.escape(text).partition(" ")
    page = f'<html><head><title>Mine</title></head><p class="a"><B>{first}</B>&nbsp;{rest}<br/></p><!-- saved -->'
    forms = (page, text.replace(" ", "  "), textwrap.fill(text, width).replace("\n", "\r\n"), text.replace(" ", "\t"))
    assert {unformatted(form) for form in forms} == {text}


def test_what_only_looks_like_a_tag_stays():
    assert unformatted("If a <b and c> d, ask <name>.") == "If a <b and c> d, ask <name>."


def test_a_new_bundle_gives_one_answer_however_the_text_is_set(model):
    forms = (f"<p>{html.escape(TEXT)}</p>", TEXT.replace(" ", "  "), textwrap.fill(TEXT, 30))
    assert model.predict_many(forms) == [model.predict(TEXT)] * 3
    with pytest.raises(firstlang.FirstlangError, match="empty but for markup"):
        model.predict("<p> </p>")


def test_a_released_bundle_reads_text_as_it_always_did():
    old = firstlang.load(ROOT / "tests/frozen/format1/bundle")
    assert old.predict("<p> </p>").inputs_used == ["text"]
    assert not {"repetitive_text", "unusual_case"} & set(codes(old.predict(TEXT.upper() * 8)))


@pytest.mark.parametrize("change", [str.upper, str.lower])
def test_one_case_keeps_the_label_with_a_warning_and_less_confidence(model, change):
    plain, changed = model.predict(TEXT), model.predict(change(TEXT))
    assert (changed.label, codes(plain), codes(changed)) == (plain.label, [], ["unusual_case"])
    assert changed.probabilities[plain.label] < plain.probabilities[plain.label]


def test_lower_case_is_usual_where_the_corpus_is_in_it():
    lower = firstlang.train([{**row, "text": row["text"].lower()} for row in people(10)], recipe="large")
    assert codes(lower.predict(TEXT.lower())) == []


@pytest.mark.parametrize("once", ["that", "Such a whole possibility is very good.", TEXT])
@pytest.mark.parametrize("times", [8, 200])
def test_many_copies_get_the_answer_of_one(model, once, times):
    repeated = model.predict(f"{once} " * times)
    assert (repeated.probabilities, codes(repeated)[0]) == (model.predict(once).probabilities, "repetitive_text")


@given(st.lists(st.sampled_from(COMMON), min_size=1, max_size=20, unique=True).map(" ".join), st.integers(5, 30))
def test_dropping_repeats_leaves_exactly_one_copy(once, times):
    assert without_repeats(" ".join([once] * times)) == once
