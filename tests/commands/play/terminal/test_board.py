import io

import pytest

import arena
from arena.commands.play.terminal.board import Look, text_board


def plain(game, moves):
    return text_board(arena.position(game, moves), Look()).split("\n")


def test_coordinates_last_move_and_winning_line():
    assert plain("connect4", "0 0 1 1 2 2 3")[-4:] == [
        "  | O  O  O  .  .  .  . |",
        "  |*X**X**X*[X] .  .  . |",
        "  +---------------------+",
        "    0  1  2  3  4  5  6",
    ]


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
