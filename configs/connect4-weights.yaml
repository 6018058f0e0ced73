# Are 1/25/100 good weights?
game: connect4
seeds: 400
openings: {plies: 4}
agents:
  OurAgent:
    sweep:
      depth: [2, 4]
      weights: [1/25/100, 1/5/500, 1/10/100, 1/3/9, 1/2/4, 1/1/1]
opponents: [MonteCarloAI]
