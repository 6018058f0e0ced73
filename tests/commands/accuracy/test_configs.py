import pandas as pd
import pytest
from typer.testing import CliRunner

import arena
from arena import grade
from arena.commands.accuracy.grading import summary
from arena.commands.cli.app import app

CONFIG = {
    "game": "tictactoe",
    "agents": {"Stupid": {"type": "stupid"}, "Perfect": {"type": "solver"}},
    "opponents": ["RandomAI"],
}


def test_agents_are_compared_on_the_same_solved_positions(tmp_path, perfect):
    table = grade(CONFIG, tmp_path, positions=60, jobs=1, progress=False).set_index("agent")
    asked = pd.read_csv(tmp_path / "positions.csv", dtype=str)
    boards = {arena.position("tictactoe", moves).state for moves in asked["position"]}
    assert len(boards) == len(asked) == 60
    blunders = pd.read_csv(tmp_path / "blunders.csv", dtype=str)
    missed = asked[asked["missed_by"].str.contains("Stupid", na=False)]
    assert list(blunders.query("agent == 'Stupid'")["position"]) == list(missed["position"])
    kept = 0
    for row in asked.itertuples():
        results = perfect(row.position)
        best = [move for move, result in results.items() if result == max(results.values())]
        assert row.best_moves.split() == best
        assert len(best) < len(results)
        kept += min(results) in best

    assert list(table["decisions"]) == [60] * 3
    assert table.loc["Stupid", "kept"] == kept
    assert table.loc["Perfect", "accuracy"] == 1 > table.loc["Perfect", "accuracy_low"]
    assert table.loc["Perfect", "difference"] == pytest.approx(1 - kept / 60)
    assert 0 < table.loc["Perfect", "difference_low"] < table.loc["Perfect", "difference_high"]
    assert pd.isna(table.loc["Stupid", "difference"])

    again = grade(CONFIG, tmp_path, positions=60, jobs=2, progress=False).set_index("agent")
    pd.testing.assert_frame_equal(table, again)


@pytest.mark.usefixtures("blank_plots")
def test_the_command_counts_faults_as_losses_and_says_when_positions_run_out(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("arena.commands.accuracy.positions._PATIENCE", 5)
    (tmp_path / "broken.py").write_text("def choose(position, context):\n    return 99\n")
    (tmp_path / "try.yaml").write_text(
        "game: tictactoe\nagents: {Broken: {type: python, file: broken.py}, B: {type: stupid}}\n"
    )
    arguments = ["accuracy", "try.yaml", "--positions", "9999", "--set", "anchor=B", "--jobs", "1"]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    assert "Differences are from B" in printed
    assert "nan" not in printed.lower()
    (file,) = tmp_path.glob("results/try*-accuracy/accuracy.csv")
    broken = pd.read_csv(file).iloc[0]
    assert broken.kept == 0
    assert broken.win_to_loss + broken.draw_to_loss == broken.decisions < 9999
    assert "of the 9999 positions could be found" in caplog.text
    assert "Broken gave no move" in caplog.text


def test_a_runs_own_files_are_not_overwritten(tmp_path):
    (tmp_path / "run.sqlite").touch()
    with pytest.raises(arena.InputError, match="holds a run"):
        grade(CONFIG, tmp_path)


@pytest.mark.usefixtures("blank_plots")
def test_a_lone_agent_is_compared_with_nobody(tmp_path):
    alone = {"game": "tictactoe", "agents": {"Stupid": {"type": "stupid"}}}
    printed = summary(grade(alone, tmp_path, positions=5, jobs=1, progress=False))
    assert "Stupid" in printed
    assert "Difference" not in printed
    assert "report.html" not in printed
