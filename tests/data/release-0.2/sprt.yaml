game: connect4
seeds: 500
openings: {plies: 4}
sprt: {elo0: 0, elo1: 60}
agents:
  Minimax: {type: minimax, depth: 4}
opponents: [OurAgent]
