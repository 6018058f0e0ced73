# An experiment for `arena run`. Check it with --dry-run; `arena list` shows every choice.

game: connect4          # or tictactoe, nineboard, isolation
seeds: 100              # each seed is two games a pairing, with the seats swapped
openings: {plies: 4}    # start after four random moves; without this, games may just repeat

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
# sprt: {elo0: 0, elo1: 20}   # stop each pairing as soon as it is decided
