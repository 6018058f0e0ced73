# A depth-2 minimax agent, in two move orders, against the three baselines.
game: connect4
seeds: 200
openings: {plies: 0}    # the empty board
agents:
  OurAgent:
    type: minimax
    depth: 2
    heuristic: consecutive    # with its default weights, 1/25/100
    sweep:
      move_order: [left_to_right, centre_first]
opponents: [StupidAI, RandomAI, MonteCarloAI]
