# Champion against MonteCarloAI, from the start position.
game: connect4
seeds: 200
openings: {plies: 0}    # the empty board
agents: [Champion]
opponents: [MonteCarloAI]
