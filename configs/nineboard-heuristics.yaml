# Three nine-board heuristics at three depths, all against all.
game: nineboard
seeds: 200
openings: {plies: 4}
agents:
  OpenLines:
    sweep: {depth: &depths [3, 5, 7]}
  Blocker:
    sweep: {depth: *depths}
  Consecutive:
    type: minimax
    heuristic: consecutive
    sweep: {depth: *depths}
anchor: OpenLines[depth=7]
