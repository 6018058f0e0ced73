# Three Gomoku heuristics, all against all.
game: gomoku
seeds: 100
openings: {plies: 4}
agents:
  Minimax:
    type: minimax
    depth: 2
    move_order: centre_first
    sweep:
      heuristic: [consecutive, open_lines, threats]
