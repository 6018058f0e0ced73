import csv
import io
import json
import re
import sys
from types import SimpleNamespace

import pytest
from PIL import Image, ImageChops, ImageSequence

import arena
from arena.commands.play import terminal
from arena.commands.play.drawing import draw, replay_scene
from arena.commands.play.game import Replay
from arena.commands.play.terminal import Console
from arena.games import find_game

pytestmark = pytest.mark.usefixtures("blank_plots")


PLAIN = "Ours[order=left_to_right]"


def winner(row):
    return row.get(row["result"])


def seated(row):
    return {row["first"], row["second"]}


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ((), lambda row: True),
        (("--seed", 2, "--ending", "normal"), lambda row: row["seed"] == "2"),
        (("--result", "second"), lambda row: row["result"] == "second"),
        (("--result", "loss"), lambda row: winner(row) in ("StupidAI", "RandomAI")),
        (("--agent", "ours", "--result", "won"), lambda row: "Ours" in str(winner(row))),
        (("--agent", "stupid ai", "--result", "win"), lambda row: winner(row) == "StupidAI"),
        (("--opponent", PLAIN, "--result", "loss"), lambda row: winner(row) == PLAIN),
        (("--agent", PLAIN, "--opponent", "RandomAI"), lambda r: seated(r) == {PLAIN, "RandomAI"}),
    ],
)
def test_games_are_picked_as_games_csv_says(command, run_folder, flags, wanted):
    with (run_folder / "games.csv").open() as file:
        expected = [row["id"] for row in csv.DictReader(file) if wanted(row)]
    lines = command("replay", run_folder, "--list", *flags).out.splitlines()[1:]
    assert expected and [line.split()[1] for line in lines] == expected


def test_a_piped_replay_shows_every_move(command, run_folder):
    out, _ = command("replay", run_folder, "--agent", PLAIN, "--result", "loss")
    assert re.findall(r"plays (\d)", out) == list("1234567")
    assert out.endswith("StupidAI wins.\nPosition: 1 2 3 4 5 6 7\n")


def test_number_and_id_name_the_same_game(command, run_folder):
    game = arena.load(run_folder).games.iloc[10]
    for flags in (("--number", 11), ("--id", game["id"])):
        assert command("replay", run_folder, *flags).out.endswith(f"Position: {game['moves']}\n")


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--agent", "Our"), "did you mean 'Ours'"),
        (("--ending", "timeout"), "no game matches --ending timeout"),
        (("--result", "tie"), "unknown result"),
        (("--number", 33), "from 1 to 32"),
        (("--gif", "games.csv"), "must end in .gif"),
        (("--gui", "--list"), "choose one"),
    ],
)
def test_wrong_flags_are_explained(command, run_folder, flags, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        command("replay", run_folder, *flags)


def test_stepping_through_a_forfeited_game():
    fault = {"seat": 2, "ply": 4, "kind": "crash", "detail": "KeyError\x1b[2J"}
    row = SimpleNamespace(first="A", second="B", seed=0, opening="5", moves="5 1 9", ending="crash")
    row.result, row.reason = "first", ""
    row.fault_log, screen = json.dumps([fault]), io.StringIO()
    console = Console(io.StringIO("\nb\nwhat\n3\n2\nq\n"), screen, screen)
    terminal.replay(Replay(find_game("ttt"), row), console, stepping=True)
    shown = screen.getvalue()
    assert re.findall(r"Move (\d) of 3", shown) == list("12132")
    assert "B gave no move. crash: KeyError" in shown and "\x1b" not in shown
    assert "A wins: B forfeits by a crash." in shown


def test_a_gif_has_a_frame_a_position_and_needs_no_pygame(
    command, run_folder, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "pygame", None)
    command("replay", run_folder, "--gif", tmp_path / "game.gif", "--delay", 0.2)
    with Image.open(tmp_path / "game.gif") as gif:
        frames = [(f.convert("RGB"), f.info["duration"]) for f in ImageSequence.Iterator(gif)]
    assert [duration for _, duration in frames] == [200] * 7 + [3000]
    game = Replay(find_game("ttt"), next(arena.load(run_folder).findings.table.itertuples()))
    for ply, (frame, _) in enumerate(frames):
        assert (
            ImageChops.difference(frame, draw(replay_scene(game, ply))).convert("L").getextrema()[1]
            < 60
        )


def test_a_gif_replaces_only_a_gif_of_arenas(cli, run_folder, tmp_path):
    Image.new("RGB", (1, 1)).save(holiday := tmp_path / "holiday.gif")
    before = holiday.read_bytes()
    assert (cli("replay", run_folder, "--gif", holiday)[0], holiday.read_bytes()) == (2, before)
    assert [cli("replay", run_folder, "--gif", "game.gif")[0] for _ in range(2)] == [0, 0]
