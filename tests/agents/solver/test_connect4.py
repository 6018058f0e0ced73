import functools
import random
import sys
import threading

import pytest

import arena
from arena.agent import WIN_SCORE
from arena_agents.solver.connect4_book import installed_book

START = arena.position("connect4")


@pytest.fixture
def no_book_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "bitbully_databases", None)
    installed_book.cache_clear()
    yield
    installed_book.cache_clear()


def test_solved_positions_get_their_score_and_every_best_move(solver, reference_rows):
    agent = solver("connect4")
    for row in reference_rows("connect4_solved.csv"):
        position, score = arena.position("connect4", row["position"]), int(row["score"])
        found = agent.analyse(position, True)
        result = "win" if score > 0 else "loss" if score < 0 else "draw"
        assert found.result == agent.proven_outcome(position) == result, row
        if score:
            assert (len(position.moves) + found.plies + 1) // 2 == 22 - abs(score), row
            assert found.score == (WIN_SCORE - found.plies) * (1 if score > 0 else -1), row
        best = [move for move, value in found.moves.items() if value == found.score]
        assert best == row["best_moves"].split(), row
        assert found.move == min(best, key="3241506".index), row


def test_only_the_centre_wins_from_the_start(solver):
    found = solver("connect4").analyse(START, True)
    assert (found.move, found.result, found.plies) == ("3", "win", 41)
    outer = [-(WIN_SCORE - 40), -(WIN_SCORE - 42), 0]
    assert list(found.moves.values()) == [*outer, WIN_SCORE - 41, *reversed(outer)]


def test_the_book_changes_no_move(solver, reference_rows):
    with_book, without = solver("connect4"), solver("connect4", book=False)
    positions = [
        arena.position("connect4", r["position"]) for r in reference_rows("connect4_solved.csv")
    ]
    early = [position for position in positions if 10 <= len(position.moves) <= 12]
    ours, theirs = ([agent.choose(p, None) for p in early] for agent in (with_book, without))
    assert [decision.move for decision in ours] == [decision.move for decision in theirs]
    assert sum(decision.nodes for decision in ours) < sum(decision.nodes for decision in theirs)
    assert with_book.identity() == without.identity()


@functools.cache
def exhaustive_score(state):
    if state.lost():
        return -WIN_SCORE
    scores = [-exhaustive_score(state.play(m)) for m in range(7) if state.legal()[0] >> m & 1]
    best = max(scores, default=0)
    return best - (best > 0) + (best < 0)


def late_position(chance, plies):
    position = START
    while len(position.moves) < plies:
        open_moves = [move for move in position.legal if not position.after(move).is_over]
        position = position.after(chance.choice(open_moves)) if open_moves else START
    return position


def test_endings_agree_with_exhaustive_search(solver):
    agent, chance = solver("connect4"), random.Random(1)
    for _ in range(400):
        position = late_position(chance, chance.randint(31, 41))
        assert agent.analyse(position, False).score == exhaustive_score(position.state), position


def test_a_new_game_repeats_the_same_search(solver):
    agent, position = solver("connect4"), arena.position("connect4", "1 2 1 0 3")
    first = agent.choose(position, None)
    assert agent.choose(position, None).nodes < first.nodes
    agent.start(5, 2)
    assert agent.choose(position, None) == first


def test_a_spent_budget_is_unknown_and_spoils_no_later_answer(solver, reference_rows):
    row = next(r for r in reference_rows("connect4_solved.csv") if r["position"] == "1 2 1 0 3")
    position, agent = arena.position("connect4", row["position"]), solver("connect4", nodes=50)
    found = agent.analyse(position, True)
    assert (found.result, found.score, found.plies, agent.proven_outcome(position)) == (None,) * 4
    assert None in found.moves.values()
    assert str(agent.choose(position, None).move) == row["best_moves"]
    assert "limits only analysis" in agent.check_openings([])[0]


def test_the_time_limit_stops_a_search_of_minutes(solver):
    decision = solver("connect4", book=False).choose(START, 0.05)
    assert decision.move in START.legal
    assert decision.nodes < 50_000_000


def test_an_interrupt_stops_every_move_of_an_analysis(solver):
    agent = solver("connect4", book=False)
    timer = threading.Timer(0.3, agent.interrupt)
    timer.start()
    found = agent.analyse(START, True)
    assert found.result is None
    assert set(found.moves.values()) == {None}
    assert agent.analyse(arena.position("connect4", "3 3 2 2"), False).plies == 3


def test_a_missing_book_is_mentioned(solver, no_book_extra):
    agent = solver("connect4")
    assert "pip install bitbully-databases" in agent.check_openings([])[0]
    assert agent.proven_outcome(START) is None
    assert solver("connect4", book=False).check_openings([]) == []
