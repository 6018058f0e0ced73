"""A bot of OpenSpiel's. Put your own in place of `new_bot`'s.

arena match openspiel:tic_tac_toe examples/openspiel/glue.py RandomAI
"""

import pyspiel


def new_bot(game, player, seed):
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, evaluator, 1.4, 200, 100, True, seed, False)


class Bot:
    """Arena builds one for each game, so the bot needs no `restart`."""

    bot, plies_known = None, 0

    def choose(self, position, context):
        now, seed = position.pyspiel_state, int(context.rng.integers(2**31))
        self.bot = self.bot or new_bot(now.get_game(), now.current_player(), seed)
        state = now.get_game().new_initial_state()
        for ply, action in enumerate(now.history()):
            if ply >= self.plies_known and hasattr(self.bot, "inform_action"):
                self.bot.inform_action(state, state.current_player(), action)
            state.apply_action(action)
        self.plies_known = len(now.history()) + 1  # it knows of its own move
        return self.bot.step(now)
