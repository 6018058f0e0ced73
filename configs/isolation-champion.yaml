# Champion against mobility at depth 5, from random openings.
game: isolation
seeds: 200
openings: {plies: 4}
agents: [Champion]
opponents:
  Mobility5: {type: minimax, depth: 5, heuristic: mobility}
