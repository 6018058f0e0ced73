import numpy as np
import pytest

from arena.experiment import Limits
from arena.verdicts import verdicts
from arena.verdicts.caveats import caveats


@pytest.mark.parametrize(("randomness", "seeds"), [("seeded", 1), ("none", 200)])
def test_one_independent_pair_claims_nothing(agent, findings, randomness, seeds):
    field = [agent("a", randomness), agent("b", randomness)]
    (verdict,) = verdicts(findings(field, [], np.ones((1, seeds, 2))))
    assert "one independent pair" in verdict
    assert not any(character.isdigit() for character in verdict)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        (1, "a is stronger than b: it scores 100.0% (95%: 95.4 to 100.0; Elo above +526)."),
        (0, "a is weaker than b: it scores 0.0% (95%: 0.0 to 4.6; Elo below -526)."),
    ],
)
def test_a_clean_sweep_has_a_one_sided_bound(agent, findings, points, expected):
    found = findings([agent("a"), agent("b")], [], np.full((1, 100, 2), points))
    assert verdicts(found) == [expected]


def test_all_draws_say_what_is_ruled_out_and_what_would_settle_it(agent, findings):
    (verdict,) = verdicts(findings([agent("a"), agent("b")], [], np.full((1, 50, 2), 0.5)))
    assert verdict.startswith(
        "These games cannot tell a from b: it scores 50.0% (95%: 46.2 to 53.8"
    )
    assert "rules out an edge of more than 3.8 points" in verdict
    assert "seeds would settle" in verdict


def test_the_stronger_variant_is_named_with_its_cost_and_notes(agent, findings):
    points = np.zeros((2, 100, 2))
    points[0, :40] = 1
    slow = agent("slow", notes=("its heuristic runs interpreted",))
    work = np.repeat([100, 170], 200)
    columns = {f"{seat}_nodes": work for seat in ("first", "second")}
    columns |= {f"{seat}_seconds": work**2 / 1e6 for seat in ("first", "second")}
    verdict = verdicts(findings([agent("quick"), slow], [agent("x")], points, columns=columns))[0]
    assert verdict.startswith("quick scores 40.0 points more than slow (95%: ")
    assert "searches 1.7x fewer nodes and takes 2.9x less time a move" in verdict
    assert verdict.endswith("Note on slow: its heuristic runs interpreted.")


def test_opposite_results_against_two_opponents_are_not_pooled_away(agent, findings):
    points = np.array([1, 0, 0, 1])[:, None, None] * np.ones((4, 50, 2))
    verdict = verdicts(findings([agent("a"), agent("b")], [agent("x"), agent("y")], points))[0]
    assert "Against x alone, a scores 100.0 points more" in verdict
    assert "Against y alone, b scores 100.0 points more" in verdict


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


def test_an_interval_that_reaches_the_end_rules_nothing_out(agent, findings):
    (verdict,) = verdicts(findings([agent("a"), agent("b")], [], np.ones((1, 3, 2))))
    assert "rules out" not in verdict
    assert "seeds would settle" in verdict


@pytest.mark.parametrize(("second", "verb"), [(1, "shares"), (0.5, "has")])
def test_a_tie_for_first_place_is_not_given_to_one_agent(agent, findings, second, verb):
    points = np.array([1, second, 0, 0, 0])[:, None, None] * np.ones((5, 9, 2))
    found = findings([agent(name) for name in "abcde"], [agent("x")], points)
    assert verdicts(found)[0].startswith(f"a {verb} the highest rating of 5 agents")


def test_a_long_traceback_keeps_its_last_line(agent, findings):
    traceback = "Traceback\n" + "  File players.py, line 1\n" * 30 + "ImportError: no torch"
    field = [agent("a"), agent("b"), agent("c", status="broken", notes=(traceback,))]
    (warning,) = caveats(findings(field, [], np.ones((1, 2, 2))))
    assert warning.endswith("ImportError: no torch")
    assert len(warning) < 400


def test_a_round_robin_says_who_lost_by_crashing(agent, findings):
    points = np.zeros((3, 10, 2))  # a loses to b and c, always by a crash; b loses to c
    crash = '[{{"seat": {}, "ply": 1, "kind": "crash", "detail": ""}}]'
    columns = {
        "fault_log": [crash.format(1), crash.format(2)] * 20 + [""] * 20,
        "ending": ["crash"] * 40 + ["normal"] * 20,
    }
    *_, verdict = verdicts(findings(list(map(agent, "abc")), [], points, columns=columns))
    assert verdict.startswith("a lost 40 of its 40 games by crashing")
