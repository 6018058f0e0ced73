import io

import chess.pgn
import pytest

import arena

BOOK = """
e4 e5
r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R b KQkq - 3 17
n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1 moves g2h1q
"""
RESULTS = {"first": "1-0", "second": "0-1", "draw": "1/2-1/2"}


def read_back(folder):
    text = io.StringIO((folder / "games.pgn").read_text(encoding="utf-8"))
    return list(iter(lambda: chess.pgn.read_game(text), None))


@pytest.mark.parametrize("seeds", [3, 45], ids=["spelled by Python", "compiled"])
def test_python_chess_reads_every_game_back(tmp_path, seeds):
    (tmp_path / "book.txt").write_text(BOOK)
    config = {"game": "chess", "seeds": seeds, "openings": {"file": str(tmp_path / "book.txt")}}
    config["agents"] = {"Ünï [1]": {"type": "random"}, "b": {"type": "random"}}
    run = arena.run(config, tmp_path / "out", jobs=1, report=False, progress=False)
    written = "".join((run.folder / "games.pgn").read_text(encoding="utf-8").split())
    for row, game in zip(run.games.itertuples(), read_back(run.folder), strict=True):
        end, tags = arena.position("chess", row.moves), game.headers
        assert not game.errors and end.reason == row.reason
        assert tuple(move.uci() for move in game.mainline_moves()) == end.moves
        assert game.end().board().fen() == end.fen
        assert "".join(game.board().variation_san(game.mainline_moves()).split()) in written
        assert (tags["White"], tags["Black"]) == (row.first, row.second)
        assert (tags["Result"], tags["GameId"]) == (RESULTS[row.result], row.id)


def test_a_forfeit_says_so_and_a_name_stays_in_its_tag(stored_run, write, blank_plots):
    def forfeited(game):
        return game._replace(moves="e2e4", plies=1, ending="timeout", result="first")

    results = stored_run(['a"]\n[Result "0-1'], ["b\\"], game="chess", lines=1, edit=forfeited)
    write(results)
    games = read_back(results.folder)
    assert len(games) == len(results.games)
    assert {(g.headers["Result"], g.headers["Termination"]) for g in games} == {
        ("1-0", "time forfeit")
    }


def test_other_games_have_none(stored_run, write, blank_plots):
    write(results := stored_run(["a"], ["b"]))
    assert not (results.folder / "games.pgn").exists()
