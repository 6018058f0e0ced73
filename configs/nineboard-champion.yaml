# Champion against Blocker and OpenLines, from random openings.
game: nineboard
seeds: 200
openings: {plies: 4}
agents: [Champion]
opponents: [Blocker, OpenLines]
