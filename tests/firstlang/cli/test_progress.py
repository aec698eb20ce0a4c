from rich.console import Console

from training import progress


def test_a_log_gets_a_line_after_a_silence_and_for_each_detail(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(progress, "monotonic", lambda: clock[0])
    monkeypatch.setattr(progress, "console", Console(stderr=True, force_terminal=False, highlight=False))

    with progress.task("fitting", 4) as advance:
        for clock[0], detail in [(5, ""), (40, ""), (45, ""), (50, "loss 1.2")]:
            advance(detail)

    assert capsys.readouterr().err.splitlines() == ["fitting 2/4", "fitting 4/4: loss 1.2"]
