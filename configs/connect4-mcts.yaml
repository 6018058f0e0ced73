# What do MCTS's techniques gain in Connect Four, at 1,000 simulations a move?
game: connect4
seeds: 500
openings: {plies: 4}
agents:
  Decisive: {type: mcts, playout: decisive}
  Solver: {type: mcts, solver: true}
  Rave: {type: mcts, rave: true}
  All: {type: mcts, playout: decisive, solver: true, rave: true}
opponents:
  Plain: {type: mcts}
