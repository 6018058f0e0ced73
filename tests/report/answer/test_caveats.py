import numpy as np

from arena.model.experiment import Limits
from arena.report.answer.caveats import caveats


def test_warnings(agent, findings):
    def warned(points=(((1, 1), (1, 0)),), *, others=(), a="seeded", fields=None, **more):
        field = [agent("a", a, **fields or {}), agent("b", "none"), *others]
        return " ".join(caveats(findings(field, [], points, **more)))

    assert warned() == ""
    assert "4 games count as only 1 independent pair" in warned(a="none")
    assert "`openings" in warned(a="none")
    assert "it has 3 of 4 games" in warned([[[1, 1], [1, np.nan]]])
    assert "outside code decides the moves of a" in warned(a="unknown")
    assert "a clock" in warned(fields={"timed": True})
    assert "time limit of 2 s" in warned(limits=Limits(time_limit=2))
    assert "budget of a never took effect" in warned(fields={"optional_budget": "time"})
    assert warned(fields={"optional_budget": "time"}, columns={"first_budgets_spent": 1}) == ""
    broken = agent("c", status="broken", notes=("SyntaxError",))
    assert warned(others=[broken]) == "c is broken and played no games: SyntaxError"


def test_a_long_traceback_keeps_its_last_line(agent, findings):
    traceback = "Traceback\n" + "  File players.py, line 1\n" * 30 + "ImportError: no torch"
    field = [agent("a"), agent("b"), agent("c", status="broken", notes=(traceback,))]
    (warning,) = caveats(findings(field, [], np.ones((1, 2, 2))))
    assert warning.endswith("ImportError: no torch")
    assert len(warning) < 400
