import functools

import pytest

import arena


@pytest.fixture(scope="session")
def perfect():
    """Each move's result in tic-tac-toe, 1, 0 or -1, by exhaustive search."""

    @functools.cache
    def value(state):
        if state.lost():
            return -1
        moves = [move for move in range(9) if state.legal()[0] >> move & 1]
        return max((-value(state.play(move)) for move in moves), default=0)

    def results(moves):
        position = arena.position("tictactoe", moves)
        return {str(move): -value(position.play(move).state) for move in position.legal_moves}

    return results
