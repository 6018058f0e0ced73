import functools
import itertools
import random
import weakref
from collections import Counter

import pytest

import arena
from arena.agent import WIN_SCORE
from arena.games import find_game
from arena_agents.heuristics import default_heuristic

DEPTHS = {"connect4": 5, "tictactoe": 9, "nineboard": 5, "kalah": 5, "gomoku": 2, "chess": 3}
EVERYTHING = {"table": "deeper", "table_mb": 1, "killers": True, "history": True}
SPEED_UPS = [
    {},
    {"killers": True},
    {"history": True},
    {"table": "always", "table_mb": 1},
    {"table": "always", "table_mb": 1, "pruning": False},
    {"table": "always", "table_mb": 0.0001},
    {"table": "deeper", "table_mb": 0.001, "history": True},
    {"move_order": "centre_first", "tie_break": "left_to_right"},
    {"move_order": "best_first", "tie_break": "left_to_right", **EVERYTHING},
    EVERYTHING,
]


def look(agent, moves, all_moves=False):
    return agent.analyse(arena.position(agent.game.name, moves), all_moves)


@pytest.mark.parametrize(
    ("depth", "plain", "pruned"), [(4, 2801, 173), (5, 19_608, 564), (6, 137_257, 1249)]
)
def test_node_counts_are_the_textbook_ones(depth, plain, pruned, new_agent):
    for pruning, nodes in ((False, plain), (True, pruned)):
        agent = new_agent("connect4", depth=depth, heuristic="none", pruning=pruning)
        assert look(agent, "").nodes == nodes


def by_the_book(position, searcher, depth, ply):
    if position.winner:
        return WIN_SCORE - ply if position.winner == searcher else ply - WIN_SCORE
    if position.is_over or ply == depth:
        return 0
    scores = (by_the_book(position.after(m), searcher, depth, ply + 1) for m in position.legal)
    return max(scores) if position.to_move == searcher else min(scores)


def test_every_move_gets_the_score_of_a_textbook_search(game, new_agent, random_game):
    depth = 1 if game.name == "gomoku" else 4
    agent = new_agent(game, depth=depth, heuristic="none", **EVERYTHING)
    for seed in range(4):
        for position in random_game(game, seed)[-5:-1]:
            children = {str(move): position.play(move) for move in position.legal_moves}
            scores = {m: by_the_book(c, position.to_move, depth, 1) for m, c in children.items()}
            best = [move for move, score in scores.items() if score == max(scores.values())]
            assert agent.analyse(position, all_moves=True).moves == scores
            analysis = agent.analyse(position, all_moves=False)
            assert (analysis.move, analysis.ties) == (best[0], len(best))


@pytest.mark.parametrize("when_lost", ["delay", "shallower"])
def test_no_speed_up_changes_the_score_or_the_move(game, when_lost, new_agent, random_game):
    """Each agent keeps its table from move to move, as in a real game."""
    weights = uneven_weights(game)
    common = {"depth": DEPTHS.get(game.name, 4), "when_lost": when_lost, **weights}
    plain = new_agent(game, pruning=False, **common)
    agents = [new_agent(game, **common, **speed_up) for speed_up in SPEED_UPS]
    last = 6 if game.name == "gomoku" else 25  # each of its positions has far more moves
    for seed in range(4):
        for position in random_game(game, seed)[seed % 2 : -1 : 2][-last:]:
            expected = plain.analyse(position, False)
            for agent in agents:
                found = agent.analyse(position, False)
                assert (found.score, found.move) == (expected.score, expected.move), agent.options


def uneven_weights(game):
    if game.is_chess:  # whose usual heuristic has twelve
        return {"heuristic": "material", "weights": [1, 4, 9, 3, -2]}
    count = len(default_heuristic(game).weights)
    return {"weights": [1, 4, 9, 3, -2, 5][:count], "opponent_weights": [2, 7, 8, 1, -3, 4][:count]}


@pytest.mark.parametrize("options", [{}, EVERYTHING, {"endgame": True}])
def test_endgames_agree_with_exhaustive_search(options, new_agent, reference_rows):
    for row in reference_rows("endgames.csv"):
        if "endgame" in options and row["game"] != "isolation":
            continue
        analysis = look(new_agent(row["game"], depth="full", **options), row["position"])
        plies = None if row["result"] == "draw" else int(row["plies"])
        assert (analysis.result, analysis.plies) == (row["result"], plies), row


@pytest.mark.slow
@pytest.mark.parametrize("name", ["knights", "isolation:rows=5,columns=6"])
def test_the_endgame_of_any_board_agrees_with_the_search(name, new_agent, random_game):
    endgame, search = new_agent(name, depth=1, endgame=True), new_agent(name, depth="full")
    solved = 0
    for seed in range(150):
        for position in random_game(find_game(name), seed)[-4:-1]:
            found = endgame.search(position)
            if found.depth is None and found.result:
                expected = search.search(position)
                assert (found.result, found.plies) == (expected.result, expected.plies), position
                solved += 1
    assert solved >= 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "winner"),
    [
        ("othello:size=4", 2),  # White wins on 4 by 4
        # Irving, Donkers and Uiterwijk, "Solving Kalah" (2000)
        ("kalah:pits=3,seeds=1", None),
        ("kalah:pits=3,seeds=2", 1),
        ("mnk:rows=3,columns=4", 1),
    ],
)
def test_small_games_have_their_published_values(name, winner, new_agent):
    result = look(new_agent(name, depth="full", **EVERYTHING), "").result
    assert result == {1: "win", 2: "loss", None: "draw"}[winner]


def test_the_endgame_takes_a_longest_path(new_agent, random_game):
    @functools.cache
    def longest(state, walker):
        """With the players walled apart, the other one may as well stand still."""
        best = 0
        for square in (m for m in range(64) if state.legal()[0] >> m & 1):
            moved = state.play(square)
            best = max(best, 1 + longest(moved._replace(mover=square, waiter=walker), walker))
        return best

    agent, lengths = new_agent("isolation", depth=1, endgame=True), []
    for seed in range(60):
        for position in random_game(find_game("isolation"), seed)[-9:-1]:
            analysis = agent.search(position)
            if analysis.depth is None and analysis.plies and analysis.result == "loss":
                state = position.state
                if analysis.plies <= 12:
                    lengths.append(longest(state, state.waiter))
                    assert analysis.plies == 2 * lengths[-1]
                    after = position.play(analysis.move).state
                    rest = after._replace(mover=after.waiter, waiter=after.mover)
                    assert 1 + longest(rest, state.waiter) == lengths[-1]
    assert max(lengths) >= 4


@pytest.mark.parametrize("seat", [1, 2])
def test_perfect_loses_to_no_sequence_of_replies(seat, new_agent):
    agent = new_agent("tictactoe", type="Perfect")

    def winners(position):
        if position.is_over:
            return {position.winner}
        if position.to_move == seat:
            return winners(position.after(agent.choose(position, None).move))
        return set().union(*(winners(position.play(move)) for move in position.legal_moves))

    assert winners(arena.position("tictactoe")) == {seat, None}
    assert look(agent, "").move == "5"
    assert look(agent, "1").result == "draw"


@pytest.mark.parametrize(
    ("name", "moves", "depth", "nodes"),
    [
        ("connect4", "3 3 2 4", 10, 45_634),
        ("tictactoe", "1", 8, 1_107),
        ("nineboard", "15 52", 8, 23_304),
        ("isolation", "d4 f6", 6, 60_663),
    ],
)
def test_the_search_has_its_recorded_fingerprint(name, moves, depth, nodes, new_agent):
    """A refactoring keeps these counts. If one changes on purpose, raise `Minimax.version`."""
    agent = new_agent(name, depth=depth, move_order="centre_first", **EVERYTHING)
    for _ in range(2):  # the second time shows that nothing is left over from the last game
        agent.start(0, 1)
        assert look(agent, moves).nodes == nodes


def test_a_node_budget_is_kept_and_repeats(game, new_agent, random_game):
    position = random_game(game, 0)[1]
    for nodes in (1, 2, 5, 50, 1000):
        first, again = (
            new_agent(game, nodes=nodes, **EVERYTHING).choose(position, None) for _ in range(2)
        )
        assert first == again
        assert first.move in position.legal
        assert (first.nodes, first.budget_spent) == (nodes, True)


def test_a_budget_may_run_out_at_any_node(new_agent):
    position = arena.position("connect4", "3 3 3 2 3")
    for nodes in range(1, 400):
        decision = new_agent("connect4", nodes=nodes).choose(position, None)
        assert decision.nodes == nodes
        assert decision.move in position.legal


def test_a_budget_plays_like_the_depth_that_it_completed(new_agent, random_game):
    for position in random_game(find_game("connect4"), 3)[:8]:
        capped = new_agent("connect4", depth=5, nodes=10**9).analyse(position, False)
        fixed = new_agent("connect4", depth=5).analyse(position, False)
        assert (capped.move, capped.score) == (fixed.move, fixed.score)


def test_deepening_stops_at_a_proof_and_on_the_clock(new_agent):
    won = look(new_agent("connect4", time=1000), "3 3 2 2")
    assert (won.result, won.plies, won.depth) == ("win", 3, 3)
    start = arena.position("isolation")
    for seconds in (1e-6, 0.02):
        decision = new_agent("isolation", time=seconds).choose(start, None)
        assert decision.budget_spent
        assert decision.move in start.legal


@pytest.mark.parametrize("options", [{}, EVERYTHING])
def test_the_principal_variation_leads_to_the_score(game, options, new_agent, random_game):
    agent = new_agent(game, depth=min(4, DEPTHS.get(game.name, 4)), **options)
    for position in random_game(game, 5)[:-1:3]:
        analysis, end = agent.analyse(position, False), position
        for move in analysis.pv:
            end = end.play(move)
        if analysis.plies:
            assert (end.winner is not None, len(analysis.pv)) == (True, analysis.plies)
        elif not end.is_over:
            sign = 1 if end.to_move == position.to_move else -1
            assert sign * agent.analyse(end, False).static == analysis.score


def test_analysis_counts_the_table_only_when_there_is_one(new_agent):
    without = look(new_agent("connect4", depth=8), "")
    tiny = look(new_agent("connect4", depth=8, table="always", table_mb=0.01), "")
    assert (without.table_hits, without.table_collisions) == (None, None)
    assert min(tiny.table_hits, tiny.table_collisions, without.cutoffs) > 0
    assert look(new_agent("connect4", depth=3, pruning=False), "").cutoffs == 0


def test_random_ties_are_uniform_over_the_equal_moves(new_agent):
    """After the centre, the four corners draw and the four edges lose."""
    agent, picks = new_agent("tictactoe", depth="full", tie_break="random"), Counter()
    for seed in range(800):
        agent.start(seed, 2)
        picks[agent.choose(arena.position("tictactoe", "5"), None).move + 1] += 1
    assert set(picks) == {1, 3, 7, 9}
    assert all(160 <= count <= 240 for count in picks.values())  # 200, give or take 3.3 sigma


def test_a_tie_break_order_changes_ties_and_not_the_order_of_search(new_agent):
    order = random.Random(1).sample(range(7), 7)
    assert look(new_agent("connect4", heuristic="none", tie_break=order), "").move == str(order[0])
    assert look(new_agent("connect4", heuristic="none", move_order="centre_first"), "").move == "3"
    by_cell = new_agent("nineboard", heuristic="none", move_order=[9, 8, 7, 6, 5, 4, 3, 2, 1])
    assert look(by_cell, "15").move == "59"


def test_when_lost(new_agent):
    def move(moves, when_lost):
        analysis = look(
            new_agent("tictactoe", depth="full", heuristic="none", when_lost=when_lost), moves
        )
        assert analysis.result == "loss"
        return analysis.move

    # X has 5 and 1 and threatens 9. Blocking loses in four plies, anything else in two.
    assert [move("5 2 1", way) for way in ("delay", "shallower", "give_up")] == ["9", "9", "3"]
    # X threatens both 3 and 8: every move loses at once, and only `shallower` still blocks.
    double = "5 4 9 1 7"
    assert [move(double, way) for way in ("delay", "shallower", "give_up")] == ["2", "3", "2"]


def test_shallower_plays_the_deepest_search_that_sees_no_loss(new_agent, random_game):
    agents = {d: new_agent("connect4", depth=d) for d in range(2, 7)}
    hopeful, checked = new_agent("connect4", depth=6, when_lost="shallower"), 0
    for position in itertools.chain(
        *(random_game(find_game("connect4"), s)[:-1] for s in range(12))
    ):
        views = [agents[depth].analyse(position, False) for depth in range(6, 1, -1)]
        if views[0].result == "loss" and (unaware := [v for v in views if v.result != "loss"]):
            assert hopeful.analyse(position, False).move == unaware[0].move
            checked += 1
    assert checked > 5


@pytest.mark.parametrize(
    ("name", "options", "warned"),
    [
        ("isolation", {"depth": "full"}, True),
        ("connect4", {"depth": "full"}, True),
        ("connect4", {"depth": 16, "pruning": False}, True),
        ("connect4", {"depth": 12}, False),
        ("isolation", {"depth": "full", "nodes": 1000}, False),
        ("tictactoe", {"depth": "full", "pruning": False}, False),
    ],
)
def test_an_endless_search_is_warned_about(name, options, warned, new_agent):
    agent = new_agent(name, **options)
    assert bool(agent.check_openings([arena.position(name)])) == warned


def test_a_dropped_agent_is_freed_at_once(new_agent):
    """A race builds thousands of agents anew in every round."""
    agent = new_agent("connect4", depth=1)
    agent.choose(arena.position("connect4"), None)
    still_there = weakref.ref(agent)
    del agent
    assert still_there() is None
