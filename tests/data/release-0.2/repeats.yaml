game: connect4
until: clear
seeds: 60
openings: {plies: 1}
agents:
  Minimax: {type: minimax, depth: 3}
opponents:
  Resigning: {file: resigning.py}
