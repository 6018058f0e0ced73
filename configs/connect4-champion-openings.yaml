# Champion against MonteCarloAI, from random openings.
game: connect4
seeds: 200
openings: {plies: 4}
agents: [Champion]
opponents: [MonteCarloAI]
