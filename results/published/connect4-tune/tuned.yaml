# The starting agent and the tuned one, on the seeds of the check.
game: connect4
seeds: 410-1009
openings: {plies: 6}
agents:
  OurAgent:
    type: minimax
    depth: 4
    heuristic: consecutive
    weights: [1, 25, 100]
  OurAgent-tuned:
    type: minimax
    depth: 4
    heuristic: consecutive
    weights: [1, 1.69, 4.35]
opponents:
  MonteCarloAI: {type: montecarlo}
  Cells: {type: minimax, heuristic: cells}
