# Five Othello heuristics, all against all: do discs, moves or corners matter most?
game: othello
seeds: 300
openings: {plies: 6}
agents:
  Minimax:
    type: minimax
    depth: 4
    sweep:
      heuristic: [discs, mobility, corners, squares, combined]
