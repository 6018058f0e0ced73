# What do MCTS's techniques gain in Gomoku, at 1,000 simulations a move? All play all.
game: gomoku
seeds: 50
openings: {plies: 4}
agents:
  Decisive: {type: mcts, playout: decisive}
  Solver: {type: mcts, solver: true}
  Rave: {type: mcts, rave: true}
  All: {type: mcts, playout: decisive, solver: true, rave: true}
  Plain: {type: mcts}
