# The demo: which of three heuristics is best, and does searching the centre first matter?
game: connect4
until: clear            # play until each question is settled
within: 5               # a gap under five points does not matter
openings: {plies: 6}
agents:
  OurAgent:
    type: minimax
    depth: 4
    sweep:
      heuristic: [consecutive, cells, threats]
      move_order: [left_to_right, centre_first]
opponents: [StupidAI, RandomAI, MonteCarloAI]
