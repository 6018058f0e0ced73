# The classic homework table: ten seeds against the three baselines.
game: connect4
seeds: 10
openings: {plies: 0}    # the empty board
agents: [OurAgent]
opponents: [StupidAI, RandomAI, MonteCarloAI]
