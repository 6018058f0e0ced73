# An experiment for `arena run`. Check it with --dry-run; `arena list` shows every choice.

game: connect4          # or othello, connect4:rows=7, mygame.py ...: `arena list games`
openings: {plies: 6}    # start after six random moves, so that no answer rests on one position
until: clear            # play until each question is settled; `best` only looks for the best agent
within: 5               # a gap under five points of score does not matter
# seeds: 500            # at most so many (10000); a seed is two games, with the seats swapped

agents:
  MyAgent:
    type: minimax
    heuristic: consecutive    # or your own function: mine.py:score
    weights: [1, 25, 100]     # for runs of one, two and three discs
    sweep:                    # every combination becomes an agent
      depth: [2, 4]
      move_order: [left_to_right, centre_first]

  # Your own agent, from a file beside this one:
  # Mine: {type: python, file: mine.py}

# Each agent meets each of these. Leave the line out for a round robin among the agents.
opponents: [RandomAI, MonteCarloAI]

# time_limit: 1               # seconds a move
