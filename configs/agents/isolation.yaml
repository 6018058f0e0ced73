Mobility:
  about: Thinks for up to 20 s a move, keeping more moves open than the opponent
  type: minimax
  time: 20
  heuristic: mobility

Champion:
  about: The strongest search here at about 50 ms a move, valuing territory, with an exact endgame
  type: minimax
  nodes: 400000
  heuristic: territory
  endgame: true
  move_order: centre_first
  table: deeper
  table_mb: 8
  killers: true
  history: true
