# Ultimate tic-tac-toe: count the boards won, the lines on small boards, or lines of both kinds?
game: ultimate
seeds: 200
openings: {plies: 4}
agents:
  Minimax:
    type: minimax
    depth: 5
    sweep:
      heuristic: [boards, consecutive, lines]
