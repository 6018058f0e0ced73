# What makes a Gomoku search strong? Each agent adds one thing to the one above it.
game: gomoku
seeds: 100
openings: {plies: 4}
agents:
  Plain: &plain
    type: minimax
    nodes: 20000
    move_order: best_first
    table: deeper
    table_mb: 2
    killers: true
    history: true
  Near: &near {<<: *plain, near: 2}
  Forcing: &forcing {<<: *near, forcing: true}
  Shapes: &shapes {<<: *forcing, heuristic: shapes}
  Width: {<<: *shapes, width: 10}
