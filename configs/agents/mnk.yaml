Champion:
  about: The strongest search here at about 50 ms a move, valuing open lines
  type: minimax
  nodes: 80000
  heuristic: threats
  move_order: centre_first
  table: deeper
  table_mb: 8
  killers: true
  history: true
