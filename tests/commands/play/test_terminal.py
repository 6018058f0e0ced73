import io
import os
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE

import pytest

import arena
from arena.agent import Decision, Fault
from arena.commands.play import players, terminal
from arena.commands.play.terminal import Look, text_board
from arena.games import find_game


def plain(game, moves):
    return text_board(arena.position(game, moves), Look()).split("\n")


def test_coordinates_last_move_and_winning_line():
    assert plain("connect4", "0 0 1 1 2 2 3")[-4:] == [
        "  | O  O  O  .  .  .  . |",
        "  |*X**X**X*[X] .  .  . |",
        "  +---------------------+",
        "    0  1  2  3  4  5  6",
    ]


def test_chess_has_letters_where_it_cannot_have_figurines():
    rows = plain("chess", "e4")
    assert rows[1] == " 8 | r  n  b  q  k  b  n  r |"
    assert rows[5] == " 4 | .  .  .  . [P] .  .  . |"


def test_a_person_types_and_reads_san(command):
    fen = "8/4P3/k7/8/8/8/8/4K2R w K - 0 1"
    sides = ("--agent", "StupidAI", "--first", "human")
    out, err = command("play", "chess", fen, *sides, typed="0-0\ne8\ne8=N\nquit\n")
    assert out.split() == ["a6a5", "a5a4"]
    assert "e8 may be e8=Q, e8=R, e8=B or e8=N" in err
    assert f"Position: {fen} 1. O-O Ka5 2. e8=N Ka4" in err


def test_the_board_in_play_is_marked_and_numbered():
    assert plain("nineboard", "12")[:3] == [
        "  +--- 1 ---+===[2]===+--- 3 ---+",
        "  | . [X] . | 1  2  3 | .  .  . |",
        "  | .  .  . | 4  5  6 | .  .  . |",
    ]


def test_blocked_and_reachable_squares():
    assert plain("isolation", "b1")[-4:] == [
        " 2 | .  +  .  .  .  .  .  + |",
        " 1 | # [X] .  .  .  .  .  + |",
        "   +------------------------+",
        "     a  b  c  d  e  f  g  h",
    ]


@pytest.mark.parametrize("game", ["connect4", "tictactoe", "nineboard", "isolation"])
def test_a_stream_gets_only_what_it_can_show(game, tty, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    start = arena.position(game)

    def shown_on(stream):
        return text_board(start.after(start.legal[0]), Look.of(stream))

    assert "\x1b[" in shown_on(tty())
    piped = shown_on(io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert piped.isascii() and "\x1b" not in piped
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in shown_on(tty()) and "X" in shown_on(tty())


STUPID = ("--agent", "StupidAI")


def final_position(game, screen):
    return arena.position(game, screen.splitlines()[-1].removeprefix("Position: "))


def test_a_whole_game_with_only_the_agents_moves_on_stdout(command, game):
    every_move_in_turn = "\n".join(game.move_texts * 45)
    out, screen = command("play", game.name, *STUPID, "--first", "agent", typed=every_move_in_turn)
    position = final_position(game.name, screen)
    assert position.is_over
    made = zip(position.line(), position.moves, strict=False)
    assert out.splitlines() == [str(move) for before, move in made if before.to_move == 1]
    assert {1: "StupidAI wins", 2: "You win", None: "Draw"}[position.winner] in screen


def test_undo_takes_back_the_persons_own_move_after_an_extra_turn(command):
    _, screen = command("play", "kalah", *STUPID, "--first", "human", typed="3\n1\nundo\n")
    assert screen.endswith("Position: 3\n")
    assert " X │    │  4 │  4 │[ 0]│  5 │  5 │  5 │  1 │" in screen


@pytest.mark.parametrize(
    ("answer", "moves"), [("C", "1 5 2"), ("agent", "1 5 2"), ("o", "5 1"), ("what\n", "5 1")]
)
def test_it_asks_who_starts(command, answer, moves):
    _, screen = command("play", "ttt", *STUPID, typed=f"{answer}\n5\n")
    assert screen.endswith(f"unfinished.\nPosition: {moves}\n")


def test_undo_stops_at_the_given_position_and_quit_leaves(command):
    typed = "undo\n9\nnonsense\nundo\nundo\n8\nquit\n7\n"
    _, screen = command("play", "ttt", "5", *STUPID, "--first", "human", typed=typed)
    assert screen.count("no move to take back") == 2
    assert "'nonsense' is not a move" in screen
    assert screen.endswith("Position: 5 8 1\n")


def test_the_hint_is_sound_however_weak_the_opponent(command):
    _, screen = command("play", "ttt", "5 1 6 2", *STUPID, "--first", "human", typed="hint\n")
    assert "Hint: 4 (a win in 1 ply" in screen


def test_a_game_without_a_champion_gets_tree_search(monkeypatch):
    monkeypatch.setattr("arena.config.shipped.shipped_agents", lambda game: {})
    assert players.strongest(find_game("tictactoe")).type == "mcts"


def test_two_people_and_a_lone_opponent(command):
    out, screen = command("play", "ttt", "--agent", "human", typed="1\n4\n2\n5\n3\n")
    assert out == "" and "Player 1 wins." in screen
    out, _ = command("play", "ttt", "--opponent", "StupidAI", "--first", "human", typed="1\n")
    assert out == "2\n"


def test_a_watched_game_is_the_one_that_a_run_plays(command, tmp_path):
    config = {"game": "ttt", "seeds": [7], "openings": {"plies": 2}}
    games = arena.run(config | {"agents": ["RandomAI", "StupidAI"]}, tmp_path, jobs=1).games
    flags = ("--opponent", "RandomAI", "--first", "opponent", "--seed", 7, "--opening-plies", 2)
    _, screen = command("play", "ttt", *STUPID, *flags)
    assert str(final_position("ttt", screen)) == games.set_index("first").moves["RandomAI"]


def test_verbose_shows_the_search_and_changes_no_move(command):
    agent = "{type: minimax, nodes: 300, table: always, table_mb: 1}"
    line = ("play", "connect4", "--agent", agent, "--opponent", agent, "--seed", 1)
    out, screen = command(*line, "--verbose")
    assert out == command(*line).out
    assert re.search(r"depth \d+, 300 nodes, [\d.]+ s", screen)
    first_scores = screen.split("scores at depth")[1].split("\n\n")[0]
    assert sorted(re.findall(r" (\d): ", first_scores.partition("\n")[2])) == list("0123456")
    assert "win in 1 ply" in screen or "Draw." in screen


def test_an_agent_starts_anew_after_undo_and_hears_the_end(live_game, monkeypatch):
    game, calls = live_game("ttt", "StupidAI", "human", "1 4 2 5"), []
    agent = game.mover.agent
    monkeypatch.setattr(agent, "start", lambda seed, seat: calls.append(("start", seat)))
    monkeypatch.setattr(agent, "finish", lambda position, winner: calls.append(("end", winner)))
    game.new_game(swap=True)
    game.play(8)
    game.next_move().ask()
    game.undo()
    game.play(7)
    game.next_move().ask()
    game.play(5)
    assert calls == [("start", 2), ("start", 2), ("end", 2)]


@pytest.mark.parametrize(
    ("answer", "outcome"), [(Fault("crash", "oops"), "a crash"), (Decision(40), "an illegal move")]
)
def test_a_fault_ends_the_game(live_game, console, monkeypatch, answer, outcome):
    def choose(position, time_limit):
        if isinstance(answer, Fault):
            raise answer
        return answer

    game = live_game("ttt", "StupidAI", "human")
    monkeypatch.setattr(game.mover.agent, "choose", choose)
    terminal.play(game, console, 0)
    assert game.outcome == f"You win: StupidAI forfeits by {outcome}"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("1 2 3 4 5 6 7",), "already over"),
        (("5", "--opening-plies", 2), "not both"),
        (("--first", "nobody"), "cannot start"),
        (("--opponent", "RandomAI", "--first", "human"), "both sides are agents"),
        (("--seed", -1), "a seed is"),
        (("--delay", "nan"), "--delay must be"),
    ],
)
def test_wrong_flags_are_explained(command, flags, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        command("play", "ttt", *STUPID, *flags)


def test_two_processes_joined_by_pipes_finish_a_game(process):
    line = ("play", "nineboard", "--agent", "RandomAI", "--seed", "3", "--first")
    first = process(*line, "agent", stdin=PIPE, stdout=PIPE, stderr=PIPE)
    second = process(*line, "human", stdin=first.stdout, stdout=first.stdin, stderr=PIPE)
    first.stdin.close()
    with ThreadPoolExecutor() as threads:  # read both at once, or a full pipe would stop the game
        screens = list(threads.map(lambda side: side.stderr.read(), (first, second)))
    assert (first.wait(), second.wait()) == (0, 0)
    ends = [final_position("nineboard", screen) for screen in screens]
    assert ends[0] == ends[1] and ends[0].is_over


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_a_search_and_prints_the_game(process):
    line = ("play", "connect4", "3", "--agent", "{type: mcts, time: 3600}", "--first", "agent")
    playing = process(
        *line,
        stdin=PIPE,
        stderr=PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    next(line for line in playing.stderr if "0  1  2" in line)
    time.sleep(0.3)
    playing.send_signal(signal.SIGINT)
    assert playing.wait(60) == 130
    rest = playing.stderr.read()
    assert "Position: 3\n" in rest and "Traceback" not in rest


def test_an_outside_agent_plays_survives_undo_and_forfeits(command, tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "def choose(position, context):\n"
        "    print('chatter')\n"
        "    return {5: 1, 9: 2}[position.moves[-1]]\n"
    )
    out, screen = command("play", "ttt", "--agent", file, "-v", typed="o\n5\nundo\n9\n3\n")
    assert out == "1\n2\n" and "KeyError: 3" in screen
    assert screen.endswith("You win: mine forfeits by a crash.\nPosition: 9 2 3\n")


def test_rules_that_are_a_class_are_played_by_their_own_moves(command, tmp_path):
    (file := tmp_path / "heaps.py").write_text(
        "class Heaps:\n"
        "    initial = ((2, 2), 'a')\n"
        "    def actions(self, state):\n"
        "        return [(f'heap {h}', n + 1) for h in (0, 1) for n in range(state[0][h])]\n"
        "    def result(self, state, move):\n"
        "        heaps = list(state[0])\n"
        "        heaps[int(move[0][-1])] -= move[1]\n"
        "        return tuple(heaps), 'ab'[state[1] == 'a']\n"
        "    def utility(self, state, player): return -1 if state[1] == player else 1\n"
        "    def to_move(self, state): return state[1]\n"
    )
    typed = "heap_1,1\nheap 1, 2\nundo\nHeap 0 2\nhint\n('heap 1', 1)\n"
    out, screen = command("play", file, *STUPID, "--first", "human", typed=typed)
    assert out == "heap_0,1\nheap_1,1\n"
    assert "'heap 1, 2' is not a legal move; the legal moves are heap_0,1 heap_1,1" in screen
    assert "Hint: heap_1,1" in screen
    assert screen.endswith("You win.\nPosition: heap_0,2 heap_1,1 heap_1,1\n")
