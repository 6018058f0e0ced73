game: connect4
seeds: 3
openings: {plies: 4}
agents:
  Stupid: {type: stupid}
  MonteCarlo: {type: montecarlo, playouts: 200}
  Mcts: {type: mcts, simulations: 200}
  Minimax: {type: minimax, sweep: {depth: [2, 3]}, tie_break: random}
  Budgeted:
    {type: minimax, nodes: 3000, table: deeper, killers: true, history: true, move_order: best_first}
  Python: {file: chancy.py, options: {shift: 1}}
  Command: {type: command, command: python3 bot.py}
  Scoring: {type: minimax, depth: 2, heuristic: scoring.py:score, weights: [3]}
  Kaggle: {file: submission.py}
  Course: {file: players.py:randomAI}
opponents: [RandomAI]
