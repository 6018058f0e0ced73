# The classic homework table of ten seeds, but from random openings.
game: connect4
seeds: 10
openings: {plies: 4}
agents: [OurAgent]
opponents: [StupidAI, RandomAI, MonteCarloAI]
