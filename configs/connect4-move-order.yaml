# What centre-first does to nodes, from the start position alone.
# Ties are broken alike, so both orders play the same games.
game: connect4
seeds: 50
openings: {plies: 0}    # the empty board
agents:
  OurAgent:
    tie_break: left_to_right
    sweep:
      depth: [2, 3, 4, 5, 6, 7, 8]
      move_order: [left_to_right, centre_first]
opponents: [MonteCarloAI]
