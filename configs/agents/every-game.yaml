StupidAI:
  about: Plays the first legal move of a fixed order
  type: stupid

RandomAI:
  about: Plays a uniformly random legal move
  type: random

MonteCarloAI:
  about: Plays the move whose share of 1,000 random playouts went best
  type: montecarlo
