Champion:
  about: The strongest search here at about 50 ms a move, valuing lines of boards and of marks
  type: minimax
  nodes: 650000
  heuristic: lines
  move_order: centre_first
  table: deeper
  table_mb: 8
  killers: true
  history: true
