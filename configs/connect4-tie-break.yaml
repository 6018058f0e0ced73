# What centre-first does to results, from the start position alone.
# Only its choice among equal moves can change them.
game: connect4
seeds: 400
openings: {plies: 0}    # the empty board
agents:
  OurAgent:
    move_order: centre_first
    sweep:
      depth: [2, 3, 4, 5, 6, 7, 8]
      tie_break: [left_to_right, centre_first]
opponents: [MonteCarloAI]
