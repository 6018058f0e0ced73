Champion:
  about: The strongest search here at about 50 ms a move, valuing threes and fours
  type: minimax
  nodes: 60000
  heuristic: shapes
  near: 2
  forcing: true
  width: 10
  move_order: best_first
  table: deeper
  table_mb: 8
  killers: true
  history: true
