import arena
from arena.accuracy.judge import Judge, JudgeOptions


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
