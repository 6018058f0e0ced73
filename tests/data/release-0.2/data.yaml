game: connect4
seeds: 3
openings: {plies: 4}
agents:
  Reader: {file: reader.py}
  Reseeding: {file: reseeding.py}
  Weighted: {type: minimax, depth: 2, heuristic: weighted.py:score}
opponents: [RandomAI]
