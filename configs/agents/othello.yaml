Champion:
  about: The strongest search here at about 50 ms a move, valuing corners and moves. It solves the last 20 squares
  type: minimax
  nodes: 500000
  heuristic: combined
  table: deeper
  table_mb: 8
  killers: true
  history: true
  endgame: true
