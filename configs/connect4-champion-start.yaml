# Champion against MonteCarloAI, from the start position.
game: connect4
seeds: 200
agents: [Champion]
opponents: [MonteCarloAI]
