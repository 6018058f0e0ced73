Perfect:
  about: Searches to the end, so it never loses; opens in the centre
  type: minimax
  depth: full
  first_move: 5

Champion:
  about: Never loses, and varies its play among equally good moves
  type: minimax
  depth: full
  tie_break: random
