# For `arena tune`: better weights than 1/25/100 for OurAgent at depth 4.
game: connect4
seeds: 60
openings: {plies: 6} # enough different ones that the check meets none from the search
agents:
  OurAgent:
    type: minimax
    depth: 4
    heuristic: consecutive
    weights: [1, 25, 100]
    tune: # only the weights' ratios matter, so the first stays 1
      weights.2: {low: 0.1, high: 100, log: true}
      weights.3: {low: 0.1, high: 1000, log: true}
opponents:
  MonteCarloAI:
  Cells: {type: minimax, depth: 4, heuristic: cells}
