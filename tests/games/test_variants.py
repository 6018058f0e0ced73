"""Other rules for Gomoku, Ultimate and Kalah, against those rules written out plainly here.

Sources: Gomocup's "exactly five" rule; CodinGame's Ultimate Tic-Tac-Toe, in which more small boards
win if nobody has a line; and the wording of Kalah's `capture` in docs/games.md.
"""

import functools
import itertools
import math
import random
from typing import NamedTuple

import numpy as np
import pytest

import arena
from arena.games import find_game
from arena.games.narration import effect_of, how_it_ended
from arena.games.perft import perft
from arena.games.picture import winning_lines, winning_squares
from playing import play_one

EXACT, LARGE = "gomoku:exact=true", "gomoku:rows=20,columns=20"
SMALL_EXACT = "mnk:rows=5,columns=6,exact=true"
BOARDS = "ultimate:tie=boards"
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
THREES = ("123", "456", "789", "147", "258", "369", "159", "357")


# Each of these has `moves()`, which is empty at the end, `after(move)`, `player` and `winner`.


class Stones(NamedTuple):
    rows: int
    columns: int
    connect: int
    exact: bool
    taken: tuple = ()  # squares, the first player's at even places
    winner: int | None = None

    @property
    def player(self):
        return 1 + len(self.taken) % 2

    def moves(self):
        free = set(itertools.product(range(self.columns), range(self.rows))) - set(self.taken)
        return [] if self.winner else sorted(f"{chr(ord('a') + x)}{y + 1}" for x, y in free)

    def after(self, move):
        x, y = ord(move[0]) - ord("a"), int(move[1:]) - 1
        own = set(self.taken[self.player - 1 :: 2])

        def count(right, up):
            return next(n for n in range(99) if (x + (n + 1) * right, y + (n + 1) * up) not in own)

        runs = [1 + count(right, up) + count(-right, -up) for right, up in DIRECTIONS]
        wins = self.connect in runs if self.exact else max(runs) >= self.connect
        return self._replace(taken=(*self.taken, (x, y)), winner=self.player if wins else None)


def has_three(places):
    return any(set(three) <= set(places) for three in THREES)


class NineBoards(NamedTuple):
    taken: tuple = ()  # moves such as "15", the first player's at even places

    @property
    def player(self):
        return 1 + len(self.taken) % 2

    def boards_of(self, player):
        own = self.taken[player - 1 :: 2]
        return [b for b in "123456789" if has_three([cell for board, cell in own if board == b])]

    def moves(self):
        first, second = self.boards_of(1), self.boards_of(2)
        if has_three(first) or has_three(second):
            return []
        every = (b + c for b in "123456789" for c in "123456789" if b not in first + second)
        free = [move for move in every if move not in self.taken]
        return [move for move in free if self.taken and move[0] == self.taken[-1][1]] or free

    def after(self, move):
        return NineBoards((*self.taken, move))

    @property
    def winner(self):
        first, second = ((has_three(own), len(own)) for own in map(self.boards_of, (1, 2)))
        return None if self.moves() or first == second else 1 if first > second else 2


class Seeds(NamedTuple):
    capture: str
    holes: tuple  # in sowing order, from the first pit of the side to move
    player: int = 1

    def moves(self):
        return [str(pit + 1) for pit in range(len(self.holes) // 2 - 1) if self.holes[pit]]

    def after(self, move):
        holes, hole, store = list(self.holes), int(move) - 1, len(self.holes) // 2 - 1
        in_hand, holes[hole] = holes[hole], 0
        for _ in range(in_hand):
            hole = (hole + 1) % (len(holes) - 1)
            holes[hole] += 1
        if hole < store and holes[hole] == 1:
            opposite = 2 * store - hole
            if self.capture == "always" or (self.capture == "opposite" and holes[opposite]):
                holes[store] += 1 + holes[opposite]
                holes[hole] = holes[opposite] = 0
        own, other = holes[: store + 1], holes[store + 1 :]
        if not (any(own[:-1]) and any(other[:-1])):
            own, other = [0] * store + [sum(own)], [0] * store + [sum(other)]
        if hole == store:
            return Seeds(self.capture, (*own, *other), self.player)
        return Seeds(self.capture, (*other, *own), 3 - self.player)

    @property
    def winner(self):
        own, other = self.holes[len(self.holes) // 2 - 1], self.holes[-1]
        return (
            None
            if self.moves() or own == other
            else self.player
            if own > other
            else 3 - self.player
        )


def seeds(capture, pits=6, each=4):
    return Seeds(capture, (*[each] * pits, 0) * 2)


PLAIN = {
    EXACT: Stones(15, 15, 5, exact=True),
    LARGE: Stones(20, 20, 5, exact=False),
    f"{LARGE},exact=true": Stones(20, 20, 5, exact=True),
    SMALL_EXACT: Stones(5, 6, 3, exact=True),
    "mnk:rows=1,columns=20,exact=true": Stones(1, 20, 3, exact=True),
    "mnk:rows=9,columns=1,connect=2,exact=true": Stones(9, 1, 2, exact=True),
    "mnk:rows=8,columns=8,connect=4,exact=true": Stones(8, 8, 4, exact=True),
    BOARDS: NineBoards(),
    "kalah:capture=always": seeds("always"),
    "kalah:capture=never": seeds("never"),
    "kalah:pits=2,seeds=15,capture=always": seeds("always", 2, 15),
    "kalah:pits=12,seeds=24,capture=never": seeds("never", 12, 24),
}
# Each of these is compiled anew for every agent type.
COMPILED = [SMALL_EXACT, BOARDS, "kalah:capture=always", "kalah:capture=never"]


def plain_game(name, seed):
    """Every position of a random game, each with the same by the plain rules."""
    chance, line = random.Random(seed), [(arena.position(name), PLAIN[name])]
    while moves := line[-1][1].moves():
        move, (position, plain) = chance.choice(moves), line[-1]
        line.append((position.play(move), plain.after(move)))
    return line


def plain_perft(plain, depth):
    return sum(plain_perft(plain.after(m), depth - 1) for m in plain.moves()) if depth else 1


def plain_result(plain, player, *, at_random=False):
    """The result for a player, of perfect play or on average."""
    if not (moves := plain.moves()):
        return {player: 1, None: 0}.get(plain.winner, -1)
    results = [plain_result(plain.after(move), player, at_random=at_random) for move in moves]
    return np.mean(results) if at_random else (max if plain.player == player else min)(results)


@pytest.mark.parametrize("name", PLAIN)
def test_random_games_follow_the_plain_rules(name):
    for seed in range(4 if "gomoku" in name or "pits=12" in name else 30):
        for position, plain in plain_game(name, seed):
            assert sorted(map(str, position.legal_moves)) == sorted(plain.moves()), position
            assert (position.to_move, position.winner) == (plain.player, plain.winner), position
            if isinstance(plain, Seeds):
                assert tuple(map(position.state.seeds_in, range(len(plain.holes)))) == plain.holes


@pytest.mark.parametrize("name", [*COMPILED, f"{LARGE},exact=true"])
def test_compiled_rules_count_as_the_plain_ones_do(name):
    is_large = "gomoku" in name
    for seed in range(1 if is_large else 4):
        for position, plain in plain_game(name, seed)[-2 if is_large else -6 :]:
            depth = 2 if "exact" in name else 4
            assert perft(position, depth) == plain_perft(plain, depth), position


@functools.cache
def endings(name):
    """Give positions from which every way to the end is quickly listed."""

    def is_short(plain, plies=6):
        moves = plain.moves()
        is_narrow = plies > 0 and len(moves) <= plies
        return not moves or (is_narrow and all(is_short(plain.after(m), plies - 1) for m in moves))

    games = (plain_game(name, seed) for seed in range(3000))
    late = (pair for line in games for pair in line[-4:-2] if is_short(pair[1]))
    return list(itertools.islice(late, 24))


@pytest.mark.parametrize("name", COMPILED)
def test_the_solver_and_mcts_find_the_plain_results(name, new_agent):
    solver, mcts = new_agent(name, type="solver"), new_agent(name, type="mcts", simulations=20_000)
    seen = set()
    for position, plain in endings(name):
        results = {move: plain_result(plain.after(move), plain.player) for move in plain.moves()}
        scores = solver.analyse(position, True).moves
        assert {move: np.sign(score) for move, score in scores.items()} == results, position
        assert results[mcts.analyse(position, False).move] == max(results.values()), position
        seen.update(results.values())
    assert seen >= {1, -1}


@pytest.mark.parametrize("name", COMPILED)
def test_playouts_average_to_the_plain_expectation(name, new_agent):
    count = 60_000  # shared among six moves at most
    agent = new_agent(name, type="montecarlo", playouts=count)
    for position, plain in endings(name):
        for move, total in agent.analyse(position, True).moves.items():
            mean = total * len(position.legal) / count
            exact = plain_result(plain.after(move), plain.player, at_random=True)
            assert mean == pytest.approx(exact, abs=4 / math.sqrt(count / 6)), position


@pytest.mark.slow
@pytest.mark.parametrize("name", [*COMPILED, f"{LARGE},exact=true"])
def test_champion_beats_random_play_by_the_plain_rules(name, new_agent):
    agents = [new_agent(name, type="Champion", nodes=5000), new_agent(name, type="random")]
    record = play_one(arena.position(name), agents)
    end = functools.reduce(lambda plain, move: plain.after(move), record.moves.split(), PLAIN[name])
    assert (record.result, end.winner) == ("first", 1)


def test_titles_tell_the_rules_apart():
    names = {*PLAIN, "gomoku", "ultimate", "kalah", "mnk:rows=5,columns=6"}
    assert len({find_game(name).title for name in names}) == len(names)


# Gomoku. These positions were worked out by hand.


def with_stones(name, own, other="a10 c10 e10 g10 i10 k10 m10 o10 b12 d12 f12"):
    """Play the first player's stones in order, and between them the second player's."""
    pairs = zip(own.split(), other.split(), strict=False)
    return arena.position(name, [move for pair in pairs for move in pair][:-1])


@pytest.mark.parametrize(
    ("stones", "wins_free", "wins_exact"),
    [
        ("a1 b1 d1 e1 c1", True, True),  # from the middle
        ("a1 b1 c1 e1 f1 d1", True, False),  # six
        ("c1 c2 c3 c4 c6 c7 c8 c9 c5", True, False),  # nine
        ("a1 b2 c3 e5 f6 d4", True, False),
        ("t1 s2 r3 p5 o6 q4", True, False),
        ("r1 s1 t1 a2 b2", False, False),  # round the edge
        ("a2 p1 q1 r1 s1 t1", True, True),  # a stone round the edge makes no overline
        ("t1 a2 b2 c2 d2 e2", True, True),
        ("a7 p1 q2 r3 s4 t5", True, True),
        ("t5 e1 d2 c3 b4 a5", True, True),
        ("t20 s19 r18 q17 p16", True, True),  # the corners
        ("a20 b19 c18 d17 e16", True, True),
        ("t16 t17 t18 t19 t20", True, True),
        ("t15 t16 t17 t19 t20 t18", True, False),
        ("a1 b1 c1 e1 f1 d2 d3 d4 d5 d1", True, True),  # six one way, and five another
    ],
)
def test_five_wins_and_a_longer_line_only_without_exact(stones, wins_free, wins_exact):
    assert with_stones(LARGE, stones).winner == (1 if wins_free else None)
    assert with_stones(f"{LARGE},exact=true", stones).winner == (1 if wins_exact else None)


def test_an_overline_does_not_win_for_the_second_player():
    assert not arena.position(EXACT, "a9 a1 c9 b1 e9 c1 g9 e1 i9 f1 k9 d1").is_over


def test_an_overline_is_not_marked_beside_the_five_that_wins():
    end = with_stones(EXACT, "a1 b1 c1 e1 f1 d2 d3 d4 d5 d1")
    five = tuple((row, 3) for row in range(10, 15))
    assert (winning_lines(end), winning_squares(end)) == ([five], set(five))


def test_gomocups_offsets_reach_the_corners_of_its_board():
    position = arena.position(LARGE, "0,0, -10,-10, 9,9, 9,-10, -10,9")
    assert position.moves == ("k10", "a20", "t1", "t20", "a1")


def open_lines(board, side, weights):
    """Weigh the lines of three that a side could fill without making four."""
    padded, total = np.pad(board, 4, constant_values=-1), 0
    for (row, column), (down, right) in itertools.product(np.argwhere(padded >= 0), DIRECTIONS):
        before, *line, after = (padded[row + n * down, column + n * right] for n in range(-1, 4))
        if set(line) <= {0, side} and side not in (before, after):
            total += [0, *weights][line.count(side)]
    return total


def test_threats_know_that_an_overline_does_not_win(new_agent):
    agent, seen = new_agent(SMALL_EXACT, depth=1, heuristic="threats", weights=[1, 100]), set()

    def wins(plain):
        return sum(bool(plain.after(move).winner) for move in plain.moves())

    for seed in range(20):
        for position, plain in plain_game(SMALL_EXACT, seed)[:-1]:
            static, side = agent.analyse(position, False).static, plain.player
            passed = plain._replace(taken=(*plain.taken, (-9, -9)))
            if wins(plain) or wins(passed) > 1:
                assert static * (1 if wins(plain) else -1) > 1e9, position
            else:
                own, other = (open_lines(position.board, s, [1, 100]) for s in (side, 3 - side))
                assert static == own - other, position
            seen.add(np.sign(static) * (abs(static) > 1e9))
    assert seen == {1, 0, -1}


def test_a_users_heuristic_is_traced_for_full_lines_too(new_agent, tmp_path):
    file = tmp_path / "full.py"
    file.write_text(
        "def score(board, piece):\n"
        "    total = 0\n"
        "    for row in board:\n"
        "        for start in range(4):\n"
        "            window = list(row[start : start + 3])\n"
        "            total += 10 ** window.count(piece) - 10 ** window.count(3 - piece)\n"
        "    return total\n"
    )
    agent = new_agent(SMALL_EXACT, depth=1, heuristic=f"{file}:score")
    position = arena.position(SMALL_EXACT, "a1 a5 b1 c5 d1 a3 c1 f3")
    # Row 1 is the first player's, and rows 3 and 5 are the second's. No window holds both.
    own, other = 999 + 999 + 99 + 9, (9 + 9) + (99 + 9 + 9)
    assert agent.analyse(position, False).static == own - other


def test_a_heuristic_for_a_smaller_board_is_sent_to_the_same_rules(new_agent, tmp_path):
    file = tmp_path / "small.py"
    file.write_text(
        "def score(board, piece):\n"
        "    cells = [board[row][column] for row in range(15) for column in range(15)]\n"
        "    return cells.count(piece) - 2 * cells.count(3 - piece)\n"
    )
    with pytest.raises(arena.InputError, match="mnk:rows=15,columns=15,connect=5,exact=true"):
        new_agent(f"{LARGE},exact=true", depth=1, heuristic=f"{file}:score")


# Ultimate.


def test_ultimate_ends_by_a_line_or_else_by_the_count_of_boards():
    seen = set()
    for seed in range(60):
        end, plain = plain_game(BOARDS, seed)[-1]
        usual, won = arena.position("ultimate", end.moves), [plain.boards_of(1), plain.boards_of(2)]
        assert usual.is_over
        if any(map(has_three, won)):
            assert (usual.winner, how_it_ended(end, "Bo")) == (plain.winner, "")
            assert winning_squares(end) == winning_squares(usual) != set()
            seen.add("line")
        else:
            count = "{} boards to {}".format(*sorted(map(len, won), reverse=True))
            assert (usual.winner, how_it_ended(end, "Bo")) == (None, count)
            assert not winning_squares(end)
            seen.add({None: "draw", plain.player: "last move loses"}.get(plain.winner, "count"))
    assert seen == {"line", "count", "draw", "last move loses"}


def test_a_line_beats_more_boards_on_the_very_last_move():
    line, more = 0b000_000_111, 0b011_011_000
    end = find_game(BOARDS).start._replace(free=0, choices=0, mover_boards=more, waiter_boards=line)
    assert (end.lost(), end.mover_has_won()) == (True, False)


def test_only_the_count_of_boards_makes_ultimate_less_simple():
    assert (find_game("ultimate").is_simple, find_game(BOARDS).is_simple) == (True, False)


# Kalah, worked out by hand. With four pits of one seed, 4 gives another turn and empties its pit.


@pytest.mark.parametrize(
    ("capture", "moves", "lower_row", "effect"),
    [
        ("opposite", "4 3", [1, 1, 0, 0, 3], ", and captures 1 seed"),
        ("always", "4 3", [1, 1, 0, 0, 3], ", and captures 1 seed"),
        ("never", "4 3", [1, 1, 0, 1, 1], ""),
        ("opposite", "2 3 1", [0, 1, 2, 1, 0], ""),  # the second player's 3 has emptied the pit
        ("always", "2 3 1", [0, 0, 2, 1, 1], ", and captures its own last seed"),
        ("never", "2 3 1", [0, 1, 2, 1, 0], ""),
    ],
)
def test_what_a_last_seed_in_an_empty_pit_does(capture, moves, lower_row, effect):
    end = arena.position(f"kalah:pits=4,seeds=1,capture={capture}", moves)
    assert end.board[1, 1:].tolist() == lower_row
    assert effect_of(end.rewound(1), end.history[-1]) == effect
