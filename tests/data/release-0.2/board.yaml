game: {name: connect4, rows: 5, columns: 6}
seeds: 4
openings: {file: book.txt}
agents:
  Minimax: {type: minimax, depth: 2}
opponents: [RandomAI]
