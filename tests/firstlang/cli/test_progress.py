from firstlang.cli import progress
from firstlang.cli.wording import with_flags


def test_a_log_gets_a_line_after_a_silence_and_for_each_detail(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(progress, "monotonic", lambda: clock[0])

    with progress.Terminal().task("fitting", 4) as advance:
        for clock[0], detail in [(5, ""), (40, ""), (45, ""), (50, "loss 1.2")]:
            advance(detail)

    assert capsys.readouterr().err.splitlines() == ["fitting 2/4", "fitting 4/4: loss 1.2"]


def test_keywords_become_flags_and_other_code_stays():
    message = '`other_below=10`, `author_column="id"` or `group_by`, so `product` serves it'
    assert with_flags(message) == "--other-below 10, --author-column id or --group-by, so `product` serves it"
