"""What all the stopping rules and gaps have in common."""

from collections import Counter

import numpy as np
import pytest

from arena.model.experiment import Experiment, Pairing, Sprt
from arena.running.schedule import Redo, Schedule
from arena.stats.gaps import Relation
from arena.stats.pairs import Tally
from arena.stats.stopping import stopping_rule

RULES = [{}, {"sprt": Sprt(elo1=60)}, {"until": "clear"}, {"until": "best"}]


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_a_rule_ends_alike_in_whatever_order_the_games_come(agent, findings, rule):
    random = np.random.default_rng(0)
    points = random.random((3, 400, 2)) < np.array([0.3, 0.5, 0.7])[:, None, None]
    field = [agent(name) for name in "abc"], [agent("x")]
    stored, replayed = findings(*field, points).pairs, findings(*field, points, within=10, **rule)
    live, arrived = stopping_rule(replayed.experiment), [0, 0, 0]

    def read(pairing, seeds):
        return stored.read(pairing, range(seeds.start, min(seeds.stop, arrived[pairing])))

    while len(waiting := np.flatnonzero(arrived < live.seeds)):
        pairing = int(random.choice(waiting))
        arrived[pairing] += int(random.integers(1, 9))
        live.advance(read, [pairing])
    assert live.seeds.tolist() == replayed.seeds.tolist()
    assert (live.ended, live.dropped) == (replayed.rule.ended, replayed.rule.dropped)
    assert (live.seeds.max() < 400) == bool(rule)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_any_list_of_pairings_will_do(agent, findings, monkeypatch, rule):
    """Each agent meets only the one before it, as on a ladder."""
    agents = [agent(name) for name in "abcd"]
    monkeypatch.setattr(Experiment, "pairings", list(map(Pairing, agents[1:], agents)))
    points = np.random.default_rng(1).random((3, 200, 2)) < 0.8
    found = findings(agents, [], points, **rule)
    assert found.ranking == list("dcba")
    assert [found.pairing_gap(index).relation for index in range(3)] == [Relation.AHEAD] * 3
    assert len(Schedule(found.experiment, None, Redo()).queues) == 3


def test_two_directions_of_a_sequential_test_share_their_games(agent, findings):
    agents = [agent("a"), agent("b"), agent("again", key="a")]
    experiment = findings(agents, [], np.ones((3, 10, 2)), sprt=Sprt()).experiment
    assert Schedule(experiment, None, Redo()).most_left == 20 + 10  # twins play one game a seed


@pytest.mark.parametrize("randomness", ["none", "unknown", "seeded"])
@pytest.mark.parametrize("varying", [0, 0.1, 0.9])
def test_a_tally_counts_repeats_as_the_results_do(agent, findings, randomness, varying):
    random = np.random.default_rng(2)
    points = random.choice([0, 0.5, 1], (1, 45, 2))
    moves = np.where(random.random(points.shape) < varying, random.random(points.shape), 0)
    field, openings = ([agent("a", randomness)], [agent("b", "none")]), list("123") * 15
    tally = Tally(Pairing(field[0][0], field[1][0]).repeat_threshold)
    for seeds in range(1, 46):
        so_far = {"moves": moves[:, :seeds], "openings": openings[:seeds]}
        pairs = findings(*field, points[:, :seeds], **so_far).pairs
        (last,) = pairs.read(0, range(seeds - 1, seeds))
        tally.add(openings[seeds - 1], last.moves, last.score)
        scores, counted = pairs.independent(pairs.score, pairs.repeated)
        assert tally.scores == Counter(scores[counted].tolist())


@pytest.mark.parametrize(
    ("score", "seeds", "rule", "relation", "no_worse"),
    [
        (0.6, 2000, {}, Relation.AHEAD, True),
        (0.4, 2000, {}, Relation.BEHIND, False),
        (0.5, 4000, {}, Relation.LEVEL, True),
        (0.5, 20, {}, Relation.OPEN, None),
        (0.5, 4000, {"sprt": Sprt(elo1=100)}, Relation.NOT_FAR_AHEAD, None),
        (0.5, 4000, {"sprt": Sprt(elo0=-100, elo1=0)}, Relation.NOT_FAR_BEHIND, None),
        (0.5, 4000, {"sprt": Sprt(elo0=-20, elo1=0)}, Relation.NOT_FAR_BEHIND, True),
    ],
)
def test_relations(agent, findings, score, seeds, rule, relation, no_worse):
    points = np.random.default_rng(3).random((1, seeds, 2)) < score
    gap = findings([agent("a")], [agent("b")], points, **rule).pairing_gap(0)
    assert (gap.relation, gap.meets("no-worse")) == (relation, no_worse)
