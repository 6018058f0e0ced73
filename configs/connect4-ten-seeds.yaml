# The classic homework table: ten seeds against the three baselines.
game: connect4
seeds: 10
agents: [OurAgent]
opponents: [StupidAI, RandomAI, MonteCarloAI]
