from arena.common import progress


def test_a_slow_report_delays_only_the_next_one(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(progress, "monotonic", lambda: now)

    def slow_estimate():
        nonlocal now
        now += 60

    bar = progress.Progress(5, shown=True)
    now = 10
    bar.update(1, 5, slow_estimate)
    for done, wait in ((2, 10), (3, 600), (4, 10)):
        now += wait
        bar.update(done, 5)
    assert [line.split()[0] for line in capsys.readouterr().err.splitlines()] == ["1", "3", "4"]
