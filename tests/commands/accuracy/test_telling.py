from pathlib import Path

import pytest

import arena
from arena.report.grades import read_accuracy

pytestmark = pytest.mark.usefixtures("blank_plots")

CORNERS = (
    "def score(board, piece):\n    return int(board[0][0] == piece) + int(board[2][2] == piece)\n"
)


@pytest.fixture
def run(cli):
    Path("mine.py").write_text(CORNERS)
    agents = {"Mine": {"type": "minimax", "depth": 1, "heuristic": "mine.py:score"}}
    config = {"game": "tictactoe", "seeds": 12, "openings": 2, "agents": agents}
    return arena.run(config | {"opponents": ["RandomAI"]}, "run", jobs=1, progress=False)


def telling_of(run):
    arena.grade(run, jobs=1, progress=False)
    return read_accuracy(run.folder, run.findings).telling


def test_each_blunder_has_its_board_the_right_moves_and_the_heuristics_scores(run, cli, perfect):
    mine = [each for each in telling_of(run) if each.agent == "Mine"]
    assert len({each.position for each in mine}) == len({each.game for each in mine}) == 3
    printed = cli("accuracy", "run", "--jobs", 1)[1]
    for each in mine:
        results, before = perfect(each.position.split()), arena.position("tictactoe", each.position)
        assert set(each.better) == {m for m in results if results[m] == max(results.values())}
        assert each.played not in each.better
        corners = before.play(each.played).board[[0, 2], [0, 2]] == before.to_move
        assert (
            f"depth 1: {f'+{corners.sum()}' if corners.any() else 0} for move {each.played} "
            in each.lines[1]
        )
        assert "\n".join(each.lines) in printed
    assert printed.count("┌") + printed.count("+---+---+---+\n") >= 3
    assert len(printed.splitlines()) < 70
    assert "blunders of RandomAI" in cli("accuracy", "run", "--agent", "randomai", "--jobs", 1)[1]


def test_an_edited_heuristic_is_not_asked_about_old_games(run):
    Path("mine.py").write_text(CORNERS.replace(" + ", " - "))
    telling = telling_of(run)
    assert all("files have changed" in each.lines[1] for each in telling if each.agent == "Mine")
    assert telling[0].agent == "Mine"


def test_an_unknown_agent_is_refused_before_any_grading(run, cli):
    status, _, errors = cli("accuracy", "run", "--agent", "Mien")
    assert (status, "did you mean 'Mine'" in errors) == (2, True)
    assert not (run.folder / "accuracy.csv").exists()
