OpenLines:
  about: Looks seven plies ahead, counts open lines alike, and breaks its many ties at random
  type: minimax
  depth: 7
  heuristic: open_lines
  tie_break: random
  first_move: 15

Blocker:
  about: Looks seven plies ahead, and fears the opponent's two in a line twice as much as it values its own
  type: minimax
  depth: 7
  heuristic: open_lines
  weights: [10, 45]
  opponent_weights: [10, 90]

Champion:
  about: The strongest search here at about 50 ms a move, valuing boards that the opponent dare not send it to
  type: minimax
  nodes: 550000
  heuristic: tactics
  move_order: centre_first
  table: deeper
  table_mb: 8
  killers: true
  history: true
