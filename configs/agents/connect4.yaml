OurAgent:
  about: Looks two plies ahead, and values runs of one, two and three discs at 1, 25 and 100
  type: minimax
  depth: 2
  heuristic: consecutive

WinLoss:
  about: Looks seven plies ahead for wins and losses alone, and otherwise takes the centre
  type: minimax
  depth: 7
  heuristic: none
  move_order: centre_first
  when_lost: shallower

Champion:
  about: The strongest search here at about 50 ms a move, valuing odd and even threats
  type: minimax
  nodes: 600000
  heuristic: threats
  move_order: centre_first
  table: deeper
  table_mb: 8
  killers: true
  history: true
