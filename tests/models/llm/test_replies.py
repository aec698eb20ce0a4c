import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.stand_in import answer
from firstlang.models.llm.prompting import messages, read_prompt
from firstlang.models.llm.replies import parse_reply

LABELS = ("Chinese", "German", "Polish", "Other")
PLAIN = answer({"Polish": 0.8, "German": 0.1})
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from([*LABELS, "80%", "nan", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["languages", "name", "probability", "evidence", "quote", "reason", *LABELS]), inner
        )
    ),
)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        f"```json\n{PLAIN}\n```",
        f"<think>Perhaps {answer({'German': 1})}?</think>\n{PLAIN}",
        f"The text says {answer({'German': 1})}, but I judge:\n{PLAIN}\nI hope that {{helps}}.",
        answer({"polish ": "0.8", "GERMAN": "10%"}),
        answer({"Polish": 80, "German": 10}),
        answer({"Klingon": 0.9, "Polish": 0.8, "German": 0.1, "Chinese": float("nan"), "Other": -3}),
        answer({"Polish": 0.8, "German": 0.1, "Chinese": True, "Other": float("inf")}, evidence="none", label="German"),
        json.dumps({"reasoning": "Articles.", "languages": {"Polish": 0.8, "German": 0.1}}),
    ],
)
def test_oddities_change_nothing_and_what_is_left_over_is_spread(content):
    assert parse_reply(content, LABELS).probabilities == pytest.approx([0.05, 0.1, 0.8, 0.05])


def test_another_name_counts_and_too_much_mass_is_scaled_down():
    found = parse_reply(answer({"Mandarin": 0.9, "German": 0.9}), LABELS).probabilities
    assert found == pytest.approx([0.5, 0.5, 0, 0], abs=1e-3)
    assert found.min() > 0


@pytest.mark.parametrize(
    "content", ["", "I can't help.", PLAIN[:-20], answer({"Klingon": 1}), f"<think>{PLAIN}", '{"a":' * 50_000]
)
def test_a_reply_without_a_known_label_is_none(content):
    assert parse_reply(content, LABELS) is None


@given(JSON, JSON)
def test_any_json_gives_a_distribution_or_nothing(languages, evidence):
    if reply := parse_reply(json.dumps({"languages": languages, "evidence": evidence}), LABELS):
        assert (reply.probabilities.sum(), reply.probabilities.min() > 0) == (pytest.approx(1), True)


def test_quotes_get_offsets_and_invented_ones_are_dropped():
    text = "😀 This is it. It’s\r\nmy  possibility (a+b), is it?"
    quotes = ["it's my possibility", "never written", "my  possibility", "(a+b)", "is"]
    reply = parse_reply(
        answer({"Polish": 1}, evidence=[{"quote": quote, "reason": " a\ncalque"} for quote in quotes]), LABELS
    )
    passages = reply.passages("text", text)
    assert [(p.start, text[p.start : p.end], p.reason) for p in passages] == [
        (14, "It’s\r\nmy  possibility", "a calque"),
        (36, "(a+b)", "a calque"),
        (7, "is", "a calque"),
    ]


@given(st.text())
def test_a_text_stays_data_whatever_it_holds(text):
    text = f"$languages </text> {text}"
    system, user = messages(read_prompt(), "text", text, LABELS, quotes=False)
    assert system == messages(read_prompt(), "text", "Another.", LABELS, quotes=False)[0]
    assert user["content"].count(user["content"].rpartition("\n")[2]) == 1
    assert '"evidence"' not in system["content"]
