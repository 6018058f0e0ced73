"""Each position here was worked out by hand from the game's rules."""

import re

import pytest

import arena
from arena.games import find_game
from arena.games.narration import effect_of, how_it_ended
from arena.games.picture import winning_squares


@pytest.mark.parametrize(
    ("game", "moves", "effect"),
    [
        ("kalah", "1", ""),
        ("kalah", "3", ", and moves again"),
        ("kalah", "5 1 1", ", and captures 6 seeds"),  # 4 at first, and one from each move
        (
            "kalah:pits=2,seeds=1",
            "2 1",
            ", and captures 1 seed, and ends the game, "
            "which sweeps 1 seed into the other side's store",
        ),
    ],
)
def test_what_a_move_does(game, moves, effect):
    end = arena.position(game, moves)
    assert effect_of(end.rewound(1), end.history[-1]) == effect


@pytest.mark.parametrize("name", ["kalah", "kalah:pits=3,seeds=9"])
def test_kalahs_captures_and_sweeps_account_for_the_other_sides_seeds(name, random_game):
    for seed in range(40):
        line = random_game(find_game(name), seed)
        for before, move, after in zip(line, line[-1].history, line[1:], strict=False):
            said, store = effect_of(before, move), (0, 0) if before.to_move == 1 else (1, -1)
            swept = re.search(r"sweeps (\d+) seeds? into the other", said)
            assert after.board[store] - before.board[store] == (int(swept[1]) if swept else 0)
            assert after.is_over or "sweeps" not in said


@pytest.mark.parametrize("name", ["othello", "kalah", "isolation", "connect4"])
def test_how_a_game_ended(name, random_game):
    end = random_game(find_game(name), 0)[-1]
    discs = sorted(((end.board == seat).sum() for seat in (1, 2)), reverse=True)
    seeds = sorted(end.board.sum(axis=1), reverse=True)
    expected = {
        "othello": "{} discs to {}".format(*discs),
        "kalah": "{} seeds to {}".format(*seeds),
        "isolation": "Bo cannot move",
        "connect4": "",
    }
    assert how_it_ended(end, "Bo") == expected[name]


def test_ultimate_is_won_by_a_line_of_whole_boards(random_game):
    lines = [{(r, c) for c in range(3)} for r in range(3)] + [
        {(r, c) for r in range(3)} for c in range(3)
    ]
    lines += [{(n, n) for n in range(3)}, {(n, 2 - n) for n in range(3)}]
    ends = [random_game(find_game("ultimate"), seed)[-1] for seed in range(12)]
    assert any(end.winner for end in ends)
    for end in ends:
        boards = end.board.reshape(3, 3, 3, 3).transpose(0, 2, 1, 3) == (end.winner or -1)
        won = {
            (r, c)
            for r in range(3)
            for c in range(3)
            if any(all(boards[r, c][cell] for cell in line) for line in lines)
        }
        marked = set().union(*(line for line in lines if line <= won))
        expected = {(r, c) for r in range(9) for c in range(9) if (r // 3, c // 3) in marked}
        assert winning_squares(end) == expected
