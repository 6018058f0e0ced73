# Four chess heuristics, with and without quiescence, all against all: which matters more?
game: chess
seeds: 100
openings: {plies: 6}
agents:
  Minimax:
    type: minimax
    depth: 2
    move_order: captures_first
    tie_break: random
    sweep:
      heuristic: [material, mobility, squares, combined]
      quiescence: [false, true]
