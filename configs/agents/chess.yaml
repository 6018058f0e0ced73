Champion:
  about: The strongest search here at about 50 ms a move, valuing material, squares and moves
  type: minimax
  nodes: 150000
  heuristic: combined
  move_order: captures_first
  quiescence: true
  table: deeper
  table_mb: 8
  killers: true
  history: true
