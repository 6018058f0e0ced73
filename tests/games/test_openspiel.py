"""Arena's own games against OpenSpiel's, and OpenSpiel's games in arena."""

import random

import pytest

import arena
from arena.config.openings import random_openings
from arena.games import find_game
from arena.games.external.openspiel import playable_games
from arena.games.perft import perft
from playing import play_one

pyspiel = pytest.importorskip("pyspiel")


def same_number(state, move):
    return [move]


def kalah_actions(state, move):
    return [move + 1 + 7 * state.current_player()]


def ultimate_actions(state, move):
    """A free choice of board is an action of its own there."""
    is_free = state.action_to_string(state.legal_actions()[0]).startswith("Choose")
    return [move // 9, move % 9] if is_free else [move % 9]


@pytest.mark.parametrize(
    ("ours", "theirs", "actions"),
    [
        ("othello", "othello", same_number),
        ("kalah", "mancala", kalah_actions),
        ("ultimate", "ultimate_tic_tac_toe", ultimate_actions),
        ("gomoku", "mnk", same_number),
        ("mnk:rows=19,columns=19,connect=6", "mnk(m=19,n=19,k=6)", same_number),
        ("gomoku:rows=20,columns=20", "mnk(m=20,n=20,k=5)", same_number),
        ("mnk:rows=2,columns=7", "mnk(m=7,n=2,k=3)", same_number),
        ("connect4:rows=12,columns=12", "connect_four(rows=12,columns=12)", same_number),
        ("connect4:rows=5,connect=5", "connect_four(rows=5,x_in_row=5)", same_number),
    ],
)
def test_random_play_agrees_with_openspiel(ours, theirs, actions):
    game, chance = pyspiel.load_game(theirs), random.Random(0)
    for _ in range(8 if ours.startswith(("gomoku", "mnk:rows=19")) else 100):
        position, state = arena.position(ours), game.new_initial_state()
        while not position.is_over:
            assert state.current_player() + 1 == position.to_move
            assert {actions(state, move)[0] for move in position.legal} == {*state.legal_actions()}
            move = chance.choice(position.legal)
            for action in actions(state, move):
                state.apply_action(action)
            position = position.after(move)
        assert state.is_terminal()
        assert state.returns()[0] == {1: 1, 2: -1, None: 0}[position.winner]


def test_there_are_at_least_the_31_games_of_version_2():
    assert len(playable_games()) >= 31


@pytest.mark.slow
@pytest.mark.parametrize("name", playable_games())
def test_a_short_match_ends_as_openspiel_says(name, new_agent):
    game = find_game(f"openspiel:{name}")
    opening = arena.Position.parse(game, random_openings(game, 2, [0])[0])
    for kind, budget in (("mcts", "simulations"), ("montecarlo", "playouts")):
        agent = new_agent(game, type=kind, **{budget: 2})
        assert agent.choose(opening, None).move in opening.legal

    agents = [new_agent(game, nodes=3, table="always", table_mb=1), new_agent(game, type="random")]
    record = play_one(opening, agents, 0)
    state = pyspiel.load_game(name).new_initial_state()
    first = state.current_player()
    for action in record.moves.split():
        state.apply_action_with_legality_check(int(action))
    assert state.is_terminal()
    assert record.result == {1: "first", 0: "draw", -1: "second"}[state.returns()[first]]


@pytest.mark.slow
def test_the_search_plays_openspiels_kalah_as_it_plays_ours(new_agent, tmp_path, random_game):
    (tmp_path / "mine.py").write_text(
        "def score(state, player, weights):\n"
        "    stores = state.observation_tensor(0)[7], state.observation_tensor(0)[0]\n"
        "    return weights[0] * (stores[player] - stores[1 - player])\n"
    )
    options = {"depth": 4, "weights": [3]}
    ours = new_agent("kalah", **options)
    theirs = new_agent("openspiel:mancala", heuristic=str(tmp_path / "mine.py"), **options)
    position = arena.position("openspiel:mancala")
    for own in random_game(find_game("kalah"), 0)[1:-1]:
        position = position.after(*kalah_actions(position.pyspiel_state, own.history[-1]))
        a, b = ours.analyse(own, False), theirs.analyse(position, False)
        assert (a.score, a.nodes) == (b.score, b.nodes)


def test_a_python_agent_reaches_the_state_and_white_moves_first(play, tmp_path):
    (tmp_path / "bot.py").write_text(
        "def choose(position, context):\n"
        "    state = position.pyspiel_state\n"
        "    assert state.current_player() == 2 - position.to_move\n"
        "    return state.legal_actions()[0]\n"
    )
    agents = [str(tmp_path / "bot.py"), "StupidAI"]
    games = play(
        {"game": "openspiel:chess", "seeds": 1, "agents": agents}, tmp_path / "run", jobs=1
    )
    assert set(games["ending"]) == {"normal"}
    assert games["moves"].nunique() == 1


def test_parameters_are_read_in_any_form():
    game = find_game("openspiel:breakthrough:rows=6,columns=6")
    assert game.name == "openspiel:breakthrough:columns=6,rows=6"
    assert game is find_game("openspiel:breakthrough(rows=6,columns=6)")
    assert game is find_game("openspiel:breakthrough", {"rows": 6, "columns": 6})
    assert find_game("openspiel:breakthrough:rows=8").name == "openspiel:breakthrough"
    assert perft(arena.Position.parse(game), 2) == 16 * 16
    misere = find_game("openspiel:misere(game=tic_tac_toe())")
    assert arena.position(misere.name, "0 3 1 4 2").winner == 2


def test_transposed_openings_are_one_board():
    # Tic-tac-toe has 252 boards after three plies, and 504 ways to them.
    assert len(set(random_openings(find_game("openspiel:tic_tac_toe"), 3, range(504)))) <= 252


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("backgammon", "has chance"),
        ("phantom_ttt", "has hidden information"),
        ("kuhn_poker", "has chance and hidden information"),
        ("matrix_rps", "has moves that are made at the same time"),
        ("chinese_checkers:players=3", "has 3 players"),
        ("cliff_walking", "has one player"),
        ("brekthrough", "did you mean 'breakthrough'"),
        ("hex:size=3", "unknown parameter 'size'"),
        ("hex:board_size=big", "board_size must be like 11"),
        ("connect_four:rows=0", "rows must be like 6"),
        ("clobber:rows=1", "cannot be set up"),
        ("go:board_size=99", "cannot be set up"),
    ],
)
def test_other_kinds_are_refused_by_saying_why(name, complaint, capfd):
    with pytest.raises(arena.InputError, match=complaint):
        find_game(f"openspiel:{name}")
    assert capfd.readouterr().err == ""
