# Is depth 2 really better than depths 3 and 5? From the start position alone.
game: connect4
seeds: 1000
openings: {plies: 0}    # the empty board
agents:
  OurAgent:
    sweep:
      depth: [2, 3, 4, 5]
opponents: [MonteCarloAI]
