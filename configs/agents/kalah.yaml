Champion:
  about: The strongest search here at about 50 ms a move, valuing its store, its seeds and extra turns
  type: minimax
  nodes: 400000
  heuristic: combined
  move_order: best_first
  table: deeper
  table_mb: 8
  killers: true
  history: true
