"""The examples that enter other libraries' agents, against those libraries."""

import importlib
import runpy
import types

import numpy as np
import pytest

import arena
from arena.games import find_game


@pytest.mark.parametrize(
    ("name", "theirs", "first_move"),
    [("connect4", "connect_four.connect_four", 0), ("tictactoe", "tictactoe.tictactoe", 1)],
)
def test_a_policy_sees_what_pettingzoo_shows_it(
    name, theirs, first_move, examples, random_game, ready, play
):
    pytest.importorskip("pettingzoo")
    file = str(examples / "pettingzoo" / "glue.py")
    choose, env = (
        runpy.run_path(file)["choose"],
        importlib.import_module(f"pettingzoo.classic.{theirs}").env(),
    )
    env.reset()
    line = random_game(find_game(name), 3)
    for position, move in zip(line, line[-1].moves, strict=False):

        def policy(observation, action=move - first_move):
            for part, expected in env.last()[0].items():
                np.testing.assert_array_equal(observation[part], expected, strict=True)
            return np.int64(action)

        choose.__globals__["policy"] = policy
        assert choose(position, None) == move
        env.step(move - first_move)
    assert all(env.terminations.values())
    assert play(ready(file, name), ready("RandomAI", name))[0].ending == "normal"


def test_a_bot_of_openspiels_hears_of_every_move_but_its_own(examples, ready, play):
    pytest.importorskip("pyspiel")
    file, game, heard = str(examples / "openspiel" / "glue.py"), "openspiel:tic_tac_toe", []
    bot = runpy.run_path(file)["Bot"]()
    bot.bot = types.SimpleNamespace(
        inform_action=lambda state, player, action: heard.append((state.history(), player, action)),
        step=lambda state: state.legal_actions()[0],
    )
    context = types.SimpleNamespace(rng=np.random.default_rng(0))
    assert [bot.choose(arena.position(game, moves), context) for moves in ("4", "4 0 8")] == [0, 1]
    assert heard == [([], 0, 4), ([4, 0], 0, 8)]

    record, _ = play(ready(file, game), ready("StupidAI", game))
    assert (record.result, record.ending) == ("first", "normal")
