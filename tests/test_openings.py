import signal
import subprocess
import sys
import time

import pytest

import arena
from arena.games import find_game
from arena.openings import book_openings, random_openings


def test_openings_are_open_distinct_and_depend_on_the_seed_alone(game):
    openings = random_openings(game, 4, range(150))
    positions = [arena.position(game.name, opening) for opening in openings]
    assert len({position.board.tobytes() for position in positions}) == 150
    for position in positions:
        assert len(position.moves) == 4
        assert not position.is_over
        assert not any(position.play(move).winner for move in position.legal_moves)
    assert random_openings(game, 4, [3, 77, 2**40])[:2] == [openings[3], openings[77]]


def test_the_whole_supply_is_used_before_any_board_repeats():
    # Connect Four has 7, 49, 238 and 1,120 boards after one to four plies.
    game = find_game("connect4")
    for plies, supply in enumerate((7, 49, 238, 1120), start=1):
        openings = random_openings(game, plies, range(2 * supply))
        assert len({arena.position("connect4", o).state for o in openings[:supply]}) == supply
        assert openings[supply:] == openings[:supply]


def test_a_book_is_read_as_people_write_it(tmp_path):
    book = tmp_path / "book.txt"
    book.write_text('# centre\r\n3, 3\r\n\r\n"2  4"  # wide\r\n0,1,,\r\n', encoding="utf-16")
    assert book_openings(find_game("connect4"), book, [0, 1, 2, 4]) == ["3 3", "2 4", "0 1", "2 4"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("3\n3 9\n", "book.txt:2: move 2"),
        ("0 1 0 1 0 1 0", "book.txt:1: the game is already over"),
        ("\n", "holds no position"),
    ],
)
def test_a_bad_book_names_the_line(text, complaint, tmp_path):
    (tmp_path / "book.txt").write_text(text)
    with pytest.raises(arena.InputError, match=complaint):
        book_openings(find_game("connect4"), tmp_path / "book.txt", [0])


def test_a_long_deal_shows_progress_and_stops_when_asked(tmp_path):
    match = "match connect4 RandomAI StupidAI --opening-plies 8 --set seeds=[123456789] --dry-run"
    line = [sys.executable, "-m", "arena", *match.split()]
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        assert "Dealing openings" in run.stderr.readline()
        time.sleep(0.5)  # for the bar to follow that line
        run.send_signal(signal.SIGINT)
        assert "of 773,398 openings" in run.stderr.read()
    assert run.returncode == 130
