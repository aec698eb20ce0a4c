from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from firstlang.models.prediction import Notice, Passage, Prediction
from firstlang.training.quoting import quote
from firstlang.training.report.people import Person, render_people
from tests import browsing

browser = browsing.browser
SCRIPT = "<script>document.title='hacked'</script>"
TEXT = f"😀 {SCRIPT} Last year I had possibility to travel, and it depends of the money."


def passage(words, effect, reason=None):
    return Passage("text", TEXT.index(words), TEXT.index(words) + len(words), words, effect, reason)


SURE = Prediction(
    track="essay",
    model="joined",
    bundle="mine",
    inputs_used=["text"],
    label="Polish",
    probabilities={"Polish": 0.998, SCRIPT: 0.0015, "German": 0.0005},
    candidates=["Polish", SCRIPT],
    warnings=[Notice("short_text", "The text is short.")],
    codes={},
    explanation=[
        passage("had possibility to", 0.2),
        passage("depends of", -0.1),
        passage("travel", None, "No to"),
        passage("money", -0.05),
    ],
)
PEOPLE = [
    Person("Ola" * 40, SURE, {"text": TEXT}),
    Person(SCRIPT, f"{SCRIPT}.docx is empty"),
    Person("Voice", replace(SURE, explanation=None, warnings=[], probabilities={"Polish": 0.4, SCRIPT: 0.3})),
]


def test_a_row_a_person_says_everything_in_words_and_text_stays_text(browser):
    with browsing.opened(browser, render_people(PEOPLE), browsing.PHONE) as page:
        sure, failed, voice = (" ".join(row.split()) for row in page.locator("tbody tr").all_inner_texts())
        assert f"Polish over 99% {SCRIPT} under 1% The text is short." in sure
        assert ("German" in sure, "No to" in sure, sure.endswith("1 more")) == (False, True, True)
        page.locator("summary").press("Enter")
        assert page.locator(".line b").all_inner_texts() == ["For Polish:"] * 2 + ["Against Polish:"] * 2
        assert page.locator("mark").all_inner_texts() == ["had possibility to", "travel", "depends of", "money"]
        assert failed == f"{SCRIPT} No answer {SCRIPT}.docx is empty"
        assert "Polish is more likely wrong than right. None, since only words can be marked" in voice
        assert "3 people, 1 without an answer" in page.inner_text("header")
        assert page.locator("script").count() == 0
        assert not browsing.overflows(page)
        assert browsing.serious_violations(page) == []


@given(st.lists(st.text("abé😀.", min_size=1, max_size=9), min_size=1, max_size=40), st.data())
def test_a_quote_is_whole_words_of_the_text(words, data):
    at = data.draw(st.integers(0, len(words) - 1))
    start = len(" ".join([*words[:at], ""]))
    found = quote("\n".join(words), start, start + len(words[at]))
    assert found.match == words[at]
    assert f" {(found.before + found.match + found.after).strip('…')} " in f" {' '.join(words)} "
