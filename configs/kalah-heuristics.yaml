# Four Kalah heuristics, all against all.
game: kalah
seeds: 200
openings: {plies: 4}
agents:
  Minimax:
    type: minimax
    depth: 6
    sweep:
      heuristic: [stores, seeds, extra_turns, combined]
