Mobility:
  about: Thinks for up to 20 s a move, keeping more moves open than the opponent
  type: minimax
  time: 20
  heuristic: mobility

Champion:
  about: The strongest search here at about 50 ms a move, with an exact endgame
  type: minimax
  nodes: 100000
