import numpy as np
import pytest
from scipy import stats

from arena.stats.costs import _students_t


@pytest.mark.parametrize("degrees", [4, 9, 30, 1000])
def test_students_t_is_scipys(degrees):
    assert _students_t(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), abs=0.01)


@pytest.mark.parametrize("seeds", [10, 60])
def test_the_range_of_a_saving_covers_the_truth(agent, findings, seeds):
    """A seed's opening sets most of its cost, games differ in length, and b saves 40%."""
    random, field, covered = np.random.default_rng(0), [agent("a"), agent("b")], []
    first = np.tile([True, False], 2 * seeds)
    for _ in range(400):
        turns = random.integers(4, 20, (2, seeds, 2))
        a_move = random.lognormal(5, 0.5, (seeds, 1)) * random.lognormal(0, 0.3, turns.shape)
        totals = {"turns": turns, "nodes": turns * a_move * [[[1]], [[0.6]]]}
        columns = {f"first_{name}": own.ravel() * first for name, own in totals.items()}
        columns |= {f"second_{name}": own.ravel() * ~first for name, own in totals.items()}
        found = findings(field, [agent("x")], np.ones((2, seeds, 2)), columns=columns)
        _, low, high = found.cost.nodes_ratio(field[1:], field[:1])
        covered.append(low <= 0.6 <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_repeated_games_do_not_narrow_it(agent, findings):
    def width(rounds):
        nodes = np.tile(np.random.default_rng(1).integers(1, 99, (2, 10, 2)), (1, rounds, 1))
        field = [agent("a", "none"), agent("b", "none")], [agent("x", "none")]
        columns = dict.fromkeys(("first_nodes", "second_nodes"), nodes.ravel())
        openings = list(map(str, range(10))) * rounds
        found = findings(*field, np.ones(nodes.shape), columns=columns, openings=openings)
        return found.comparison_table.eval("nodes_ratio_high - nodes_ratio_low")[0]

    assert width(5) == pytest.approx(width(1))
