game: race.py
seeds: 4
openings: {plies: 2}
agents:
  Minimax: {type: minimax, depth: 3, tie_break: random}
  Mcts: {type: mcts, simulations: 30}
opponents: [RandomAI]
