game: connect4
until: clear
within: 10
agents:
  Minimax: {type: minimax, sweep: {depth: [1, 4]}}
opponents: [OurAgent]
