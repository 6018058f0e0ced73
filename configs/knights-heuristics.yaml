# Isolation with knights: does any heuristic beat own moves minus the opponent's?
game: knights
seeds: 1000
openings: {plies: 2}    # each knight starts on a random square
agents:
  Moves:
    type: minimax
    depth: 5
    heuristic: mobility
    sweep:
      opponent_weights: [[0], [0.5], [2], [4]]    # own moves minus this many times the opponent's
  Centre: {type: minimax, depth: 5, heuristic: centre}
  Territory: {type: minimax, depth: 5, heuristic: territory}
  Blind: {type: minimax, depth: 5, heuristic: none}
opponents:
  Difference: {type: minimax, depth: 5, heuristic: mobility}
