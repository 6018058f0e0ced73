"""The quick ways to referee a move of chess, against the full list of legal moves."""

import random

import pytest

import arena
from arena.games.compiled_chess import CompiledPosition

STARTS = [
    "e4 e5",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "8/8/8/3k4/8/8/R7/K7 w - - 70 90",
    "k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1",
]


@pytest.mark.parametrize("start", STARTS)
def test_they_agree_through_random_games(start):
    chance = random.Random(start)
    for _ in range(3):
        plain = arena.position("chess", start)
        compiled = CompiledPosition.of(plain)
        while True:
            legal, unlisted = plain.legal, arena.Position(plain.game, plain.state, plain.history)
            tried = [*legal, *chance.sample(range(len(plain.game.moves)), 40)]
            for quick in (unlisted, compiled):
                assert [quick.allows(move) for move in tried] == [move in legal for move in tried]
                assert (quick.is_over, quick.to_move) == (not legal, plain.to_move)
            assert compiled.state == plain.state
            if not legal:
                break
            move = chance.choice(legal)
            plain, compiled = plain.after(move), compiled.after(move)
        assert (str(compiled), compiled.reason) == (str(plain), plain.reason)
