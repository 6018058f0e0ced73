Champion:
  about: The strongest search here at about 50 ms a move, valuing open lines
  type: minimax
  nodes: 40000
  heuristic: threats
  move_order: best_first
  table: deeper
  table_mb: 8
  killers: true
  history: true
