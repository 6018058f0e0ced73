import io
import re
import sys
from pathlib import Path

import chess.engine
import chess.pgn
import pytest

import arena
from arena.agent import WIN_SCORE
from arena.common.errors import InputError
from arena.config.load import load_experiment
from arena_agents.outside.engines.uci_output import Output

# It plays either side of Fool's Mate. `search` may be replaced.
FOOL = """
LINE = "f2f3 e7e5 g2g4 d8h4".split()
def search(ply, game):
    print("info depth 1 score cp 25 nodes 30 pv", LINE[ply])
    print("bestmove", LINE[ply], "ponder e7e5")
"""
LOOP = """
game = 0
for words in heard():
    if words == ["uci"]:
        print("A banner\\nid name Fool\\noption name Skill Level type spin default 5 min 0 max 20")
        print("option name Threads type spin default 1 min 1 max 8")
        print("option name Style type combo default Solid var Solid var Very Risky")
        print("option name Own Book type check default false\\nuciok")
    elif words == ["isready"]:
        print("readyok")
    elif words == ["ucinewgame"]:
        game += 1
    elif words[0] == "position":
        ply = len(words) - words.index("moves") - 1 if "moves" in words else 0
    elif words[0] == "go":
        search(ply, game)
"""
ENDGAME = "8/5pk1/6p1/8/3R4/6P1/5PK1/r7 b - - 0 40"


@pytest.fixture
def fool(engine):
    return lambda *code, **options: engine("uci", FOOL, *code, LOOP, **options)


@pytest.fixture
def quiet_fool(engine):
    return engine("uci", "log = sys.stderr", FOOL, LOOP, name="other.py", depth=1)


def test_what_an_engine_hears(fool, quiet_fool, ready, play, heard):
    options = {"skill_level": 3, "Style": "very risky", "Own Book": "On", "Threads": 1}
    white = ready(fool(depth=4, nodes=900, options=options), "chess")
    record, _ = play(white, ready(quiet_fool, "chess"))
    assert (record.result, record.reason) == ("second", "checkmate")
    assert (record.first.nodes, record.first.depths) == (60, 2)
    assert heard() == [
        "uci",
        "setoption name Threads value 1",
        "setoption name Skill Level value 3",
        "setoption name Style value Very Risky",
        "setoption name Own Book value true",
        *("isready", "ucinewgame", "isready"),
        *("position startpos", "go depth 4 nodes 900"),
        *("position startpos moves f2f3 e7e5", "go depth 4 nodes 900"),
    ]


@pytest.mark.parametrize(
    ("options", "go"),
    [
        ({}, "go movetime 100"),
        ({"time": "250ms"}, "go movetime 250"),
        ({"time_limit": 2}, "go movetime 1800"),
        ({"time_limit": 2, "depth": 3}, "go depth 3"),
        ({"clock": "10+0.1"}, r"go wtime 10\d\d\d btime 10\d\d\d winc 100 binc 100"),
        ({"clock": "40/60"}, "go wtime 60000 btime 60000 winc 0 binc 0 movestogo 40"),
        ({"clock": 60, "time_limit": 99}, "go wtime 60000 btime 60000 winc 0 binc 0"),
        ({"clock": 60, "time_limit": 2}, "go wtime 60000 btime 60000 winc 0 binc 0 movetime 1800"),
        ({"clock": 60, "time": 2}, "go wtime 60000 btime 60000 winc 0 binc 0 movetime 2000"),
    ],
)
def test_limits(fool, ready, ask, heard, options, go):
    agent = ready(fool(**options), "chess")
    assert ask(agent, time_limit=options.get("time_limit")) == "f2f3"
    assert re.fullmatch(go, heard()[-1])


def test_each_colour_is_told_both_clocks(fool, quiet_fool, ready, play, heard):
    slow = "before = search\ndef search(*at): time.sleep(0.2); before(*at)"
    play(ready(quiet_fool | {"clock": "50+2"}, "chess"), ready(fool(slow, clock="5+1"), "chess"))
    first, second = ([int(n) for n in line.split()[2::2]] for line in heard() if "wtime" in line)
    assert first == [pytest.approx(53_900, abs=100), 6000, 2000, 1000]
    assert 6000 < second[1] <= 6800


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"Skil Level": 1}, "did you mean 'Skill Level'"),
        ({"Skill Level": 21}, "from 0 to 20, not 21"),
        ({"Skill Level": 1.5}, "whole number"),
        ({"Style": "wild"}, "Solid or Very Risky"),
        ({"Own Book": 3}, "true or false"),
        ({"Style": "Solid\nquit"}, "one line of text"),
    ],
)
def test_a_wrong_option_is_refused_before_play(fool, run, options, complaint):
    with pytest.raises(InputError, match=complaint):
        run("chess", fool(options=options))


@pytest.mark.parametrize(
    ("flaw", "options", "ending", "cause"),
    [
        ("time.sleep(99)", {"time_limit": 0.5}, "timeout", "it stalled"),
        ("sys.exit(7)", {}, "crash", "exited with status 7"),
        ("time.sleep(1); print('bestmove a2a3')", {"time": 0.3}, "timeout", "go movetime 300"),
        ("time.sleep(1); print('bestmove a2a3')", {"clock": 0.5}, "timeout", "left on its clock"),
        ("print('bestmove (none)')", {}, "illegal_move", "which is no move"),
        ("print('bestmove e2e5')", {}, "illegal_move", "not legal here"),
        ("print('bestmove f3')", {}, "illegal_move", "which is no move"),
        ("print('info depth 9\\nbestmove f2f3')", {"depth": 1}, "timeout", "to depth 9"),
        ("print('info nodes 900000\\nbestmove f2f3')", {"nodes": 9}, "timeout", "900,000 nodes"),
    ],
)
def test_a_fault_costs_that_game_alone(fool, quiet_fool, ready, play, flaw, options, ending, cause):
    code = f"""
    well = search
    def search(ply, game):
        if game == 2:
            {flaw}
        else:
            well(ply, game)
    """
    limit = options.pop("time_limit", None)
    white, black = ready(fool(code, **options), "chess"), ready(quiet_fool, "chess")
    games = [play(white, black, time_limit=limit) for _ in range(3)]
    assert [record.ending for record, _ in games] == ["normal", ending, "normal"]
    assert cause in games[1][1][0]


@pytest.mark.parametrize("flaw", ["sys.exit()", "print('bestmove a2a3')", "time.sleep(99)"])
def test_what_follows_its_last_move_spoils_no_game(fool, quiet_fool, ready, play, flaw):
    code = f"""
    well = search
    def search(ply, game):
        well(ply, game)
        if ply == 3:
            time.sleep(0.05)
            {flaw}
    """
    white, black = ready(quiet_fool, "chess"), ready(fool(code, startup_time=2), "chess")
    assert [play(white, black)[0].reason for _ in range(2)] == ["checkmate"] * 2


def test_a_margin_allows_a_late_move(fool, quiet_fool, ready, play):
    slow = "before = search\ndef search(*at): time.sleep(0.2); before(*at)"
    white = ready(fool(slow, clock="0.1", time_margin=5), "chess")
    record, _ = play(white, ready(quiet_fool, "chess"))
    assert (record.ending, record.first_least_left) == ("normal", 0)


def test_one_that_ignores_a_fen_is_known_before_play(fool, run, write):
    with pytest.raises(InputError, match="cannot start from a FEN"):
        run("chess", fool(), openings=write("book.epd", ENDGAME))


@pytest.mark.parametrize(
    ("lines", "search"),
    [
        (["info depth 7 seldepth 12 score cp -31 nodes 500"], (-31, 7, 500)),
        (["info depth 3 score mate 2"], (WIN_SCORE - 3, 3, 0)),
        (["info depth 3 score mate -2"], (4 - WIN_SCORE, 3, 0)),
        (["info depth 3 multipv 1 score cp 9", "info depth 3 multipv 12 score cp -80"], (9, 3, 0)),
        (["info depth 3 score cp 9", "info depth 4 score cp 90 lowerbound nodes 7"], (9, 3, 7)),
        (["info depth 4 score cp 90 upperbound"], (90, 4, 0)),
        (["info depth 3 score cp 9", "info string depth 8 score cp 500 nodes 1"], (9, 3, 0)),
        (["info depth 2", "info nodes 40 time 1"], (None, 2, 40)),
    ],
)
def test_reading_a_search(lines, search):
    output = Output()
    assert [output(f"{line}\r\n".encode()) for line in lines] == [None] * len(lines)
    assert output.search() == search


def test_a_new_build_on_the_path_is_another_agent(write, monkeypatch, tmp_path):
    def key(code):
        Path(write("bin/mine", code)).chmod(0o755)
        config = {"game": "chess", "agents": [{"type": "uci", "command": "mine"}, "RandomAI"]}
        return load_experiment(config).agents[0].key

    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert key("one") == key("one") != key("two")


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a program's start seen")
@pytest.mark.parametrize("command", ["nice mine", "sh run.sh"])
def test_so_is_one_behind_a_wrapper(command, fool, run, write, monkeypatch, tmp_path, caplog):
    def key(build):
        script = f"#!/bin/sh\n# {build}\nexec {' '.join(fool()['command'])}"
        Path(write(".local/bin/mine", script)).chmod(0o755)
        return run("chess", {"type": "uci", "command": command}).findings.experiment.agents[0].key

    write("run.sh", "exec mine")
    monkeypatch.setenv("PATH", str(tmp_path / ".local/bin"), prepend=":")
    assert key("one") == key("one") != key("two")
    assert "A plays its games again: mine changed" in caplog.text


def test_a_new_file_in_an_options_folder_makes_another_agent(engine, run, write):
    def key(table):
        write(f"tables/{table}", "")
        loop = LOOP.replace("Own Book type check", "Path type string")
        agent = engine("uci", FOOL, loop, options={"Path": "tables"})
        return run("chess", agent).findings.experiment.agents[0].key

    assert key("KQvK.tb") == key("run.log") != key("KRvK.tb")


def test_a_new_build_says_why_it_plays_again(fool, run, caplog):
    for build in ("# one", "# two"):
        run("chess", fool(build))
    assert caplog.text.count("A plays its games again: engine.py changed") == 1


def test_a_path_with_spaces_is_explained(run, write):
    write("my engines/new", "")
    with pytest.raises(InputError, match="needs quotes inside the command: \"'my engines/new'\""):
        run("chess", {"type": "uci", "command": "my engines/new --uci"})


def test_an_option_counts_as_the_text_that_is_sent(fool):
    agents = {str(n): fool(options={"Hash": size}) for n, size in enumerate([16, "16", 16.0, 32])}
    keys = [spec.key for spec in load_experiment({"game": "chess", "agents": agents}).agents]
    assert keys[0] == keys[1] == keys[2] != keys[3]


def test_sweeping_and_tuning_options(fool, quiet_fool, heard, tmp_path):
    config = {"game": "chess", "seeds": 1, "openings": 0, "opponents": {"B": quiet_fool}}
    swept = fool(depth=1, sweep={"options.Skill Level": [1, 2]})
    results = arena.run(config | {"agents": {"A": swept}}, "s", progress=False, report=False)
    assert {"A[options.Skill Level=1]", "A[options.Skill Level=2]"} < set(results.standings.agent)
    tuned = fool(depth=1, tune={"options.Skill Level": {"low": 10, "high": 20}})
    arena.tune(config | {"agents": {"A": tuned}}, "t", games=80, jobs=1, progress=False)
    tried = {int(line.split()[-1]) for line in heard() if line.startswith("setoption")}
    assert {1, 2} < tried and len(tried & set(range(11, 20))) > 2


ENGINES = ["stockfish", "fairy-stockfish", "ethereal-chess", "glaurung", "toga2", "gnuchess --uci"]


@pytest.mark.parametrize("command", ENGINES)
def test_debians_engines_beat_random_moves(command, installed, run, write):
    book = write("book.txt", "e4 e5", ENDGAME)
    results = run(
        "chess", {"type": "uci", "command": installed(command), "depth": 4}, openings=book, seeds=2
    )
    assert set(results.games.ending) == {"normal"}
    assert results.pairings.score[0] >= 0.75


def test_stockfish_plays_the_games_that_python_chess_gets_of_it(installed, run):
    sides = [{"type": "uci", "command": installed("stockfish"), "depth": depth} for depth in (1, 2)]
    results = run("chess", *sides, seeds=12)  # enough for the compiled rules
    pgn = io.StringIO((results.folder / "games.pgn").read_text())
    peers = {name: chess.engine.SimpleEngine.popen_uci("stockfish") for name in "AB"}
    with peers["A"], peers["B"]:
        for number, row in enumerate(results.games.itertuples()):
            game = chess.pgn.read_game(pgn)
            for node in game.mainline():
                board, (comment,) = node.parent.board(), node.comments
                if board.ply() < len(row.opening.split()):
                    assert comment == "book"
                    continue
                name = row.first if board.turn else row.second
                limit = chess.engine.Limit(depth=1 + (name == "B"))
                found = peers[name].play(board, limit, game=number, info=chess.engine.INFO_ALL)
                assert node.move == found.move
                if (score := found.info["score"].relative.score()) is not None:
                    assert comment.startswith(f"{score / 100:+.2f}/{limit.depth} ")
            assert game.end().board().result(claim_draw=True) == game.headers["Result"]


def test_stockfish_on_a_clock_with_adjudication(installed, run):
    stockfish = {"type": "uci", "command": installed("stockfish"), "options": {"Move Overhead": 30}}
    results = run("chess", stockfish, clock="1+0.01", time_margin=1, adjudicate=True)
    assert list(results.games.reason) == ["checkmate"] * 2  # a random player gives no score
    assert '[TimeControl "1+0.01"]' in (results.folder / "games.pgn").read_text()


def test_analysing_with_stockfish(installed):
    agent = {"type": "uci", "command": installed("stockfish"), "depth": 8}
    found = arena.analyse(arena.position("chess", "e4 e5 Qh5 Nc6 Bc4 Nf6"), agent)
    assert (found.move, found.result, found.plies, found.pv) == ("h5f7", "win", 1, ["h5f7"])
