import pytest

import arena
from arena.commands.accuracy.judge import Judge, JudgeOptions
from arena.games import find_game
from arena.stats.accuracy import DRAW, LOSS, WIN


def test_one_judge_is_right_about_every_move_of_tictactoe(perfect):
    """The solver's table is kept from one position to the next, and must never mislead it."""
    judge, seen = Judge(JudgeOptions("tictactoe", None)), set()
    waiting = [arena.position("tictactoe")]
    while waiting:
        position = waiting.pop()
        if position.is_over or position.state in seen:
            continue
        seen.add(position.state)
        found = {str(move + 1): result for move, result in judge.results(position).items()}
        assert found == perfect(str(position)), position
        waiting += map(position.after, position.legal)
    assert len(seen) == 4520


@pytest.mark.slow
def test_results_are_the_movers_through_extra_turns_and_wins_on_count(random_game):
    def exact(position, seat):
        if position.is_over:
            return {seat: WIN, None: DRAW}.get(position.winner, LOSS)
        results = [exact(position.after(move), seat) for move in position.legal]
        return max(results) if position.to_move == seat else min(results)

    for name in ("kalah:pits=3,seeds=2", "othello:size=4"):
        judge = Judge(JudgeOptions(name, None))
        for seed in range(5):
            for position in random_game(find_game(name), seed)[-7:-1]:
                expected = {m: exact(position.after(m), position.to_move) for m in position.legal}
                assert judge.results(position) == expected
