"""The expected plies follow the rules of fastchess's DrawTracker and ResignTracker."""

import pytest

import arena
from arena.agent import WIN_SCORE
from arena.common.errors import InputError
from arena.model.experiment import Adjudication
from arena.running.adjudication import Adjudicator

QUIET = "Nf3 Nf6 Nc3 Nc6 Rb1 Rb8 Rg1 Rg8 Nb5 Nb4"
DRAW = {"draw": {"movenumber": 0, "movecount": 2, "score": 10}}
LATE_DRAW = {"draw": DRAW["draw"] | {"movenumber": 4}}
RESIGN = {"resign": {"movecount": 2, "score": 500, "twosided": False}}
AGREED = {"resign": RESIGN["resign"] | {"twosided": True}}


@pytest.mark.parametrize(
    ("rules", "moves", "scores", "end"),
    [
        (DRAW, QUIET, [0, 10, -10, 0, 0], (4, None)),
        (DRAW, QUIET, [0, 0, 11, 0, 0, 0, 0], (7, None)),
        (DRAW, QUIET, [0, 0, None, 0, 0, 0, 0], (7, None)),
        (DRAW, "Nf3 Nf6 e3 Nc6 Nc3 Rb8 Rb1", [0] * 7, (6, None)),
        (LATE_DRAW, QUIET, [0] * 10, (8, None)),
        (RESIGN, QUIET, [-500, 0, -600, 0], (3, 2)),
        (RESIGN, QUIET, [0, 4 - WIN_SCORE, 0, 2 - WIN_SCORE], (4, 1)),
        (RESIGN, QUIET, [-500, 0, -499, 0, -500, 0, None, 0, -500], None),
        (RESIGN, QUIET, [900, 0, 900, 0, 900], None),
        (AGREED, QUIET, [-500, 0, -500, 500, -500, 500, -500], (7, 2)),
        (AGREED, QUIET, [-900] * 10, None),
    ],
)
def test_when_a_game_is_adjudicated(rules, moves, scores, end):
    adjudicator = Adjudicator(Adjudication(**rules))
    positions = arena.position("chess", moves).line()[1:]
    verdicts = enumerate(map(adjudicator.verdict, positions, scores), start=1)
    assert next(((ply, verdict.winner) for ply, verdict in verdicts if verdict), None) == end


def test_it_is_off_unless_asked_for_and_says_so(tmp_path):
    agents = {"deep": {"type": "minimax", "depth": 3}, "flat": {"type": "minimax", "depth": 1}}
    config = {"game": "chess", "seeds": 3, "agents": agents}
    plain, judged = (
        arena.run(config | more, tmp_path, progress=False, report=False)
        for more in ({}, {"adjudicate": {"resign": {"score": 400}}})
    )
    assert "adjudication" not in set(plain.games.reason)
    assert set(judged.games.reason) == {"adjudication"} and "6 games ended by adj" in judged.answer
    assert all(map(str.startswith, plain.games.moves, judged.games.moves))
    assert (tmp_path / "games.pgn").read_text().count('[Termination "adjudication"]') == 6


def test_it_needs_chess():
    with pytest.raises(InputError, match="for chess, not connect4"):
        arena.run({"game": "connect4", "agents": ["RandomAI", "StupidAI"], "adjudicate": True})
