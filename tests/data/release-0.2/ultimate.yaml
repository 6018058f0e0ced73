game: ultimate
seeds: 2
openings: {plies: 4}
agents:
  MonteCarlo: {type: montecarlo, playouts: 50}
  Mcts: {type: mcts, simulations: 50}
  Minimax: {type: minimax, depth: 2, tie_break: random}
  Budgeted: {type: Champion, nodes: 2000}
opponents: [RandomAI]
