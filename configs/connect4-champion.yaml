# Champion against WinLoss, from random openings.
game: connect4
seeds: 200
openings: {plies: 4}
agents: [Champion]
opponents: [WinLoss]
