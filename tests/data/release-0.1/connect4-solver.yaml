game: connect4
seeds: 3
openings: {plies: 18} # late enough to solve at once
agents:
  Solver: {type: solver, book: false}
opponents: [RandomAI]
