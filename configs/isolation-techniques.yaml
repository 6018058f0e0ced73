# Which techniques help in Isolation at equal time? Each agent adds one to Plain.
game: isolation
seeds: 200
openings: {plies: 4}
agents:
  Table: {type: Mobility, time: &time 0.005, table: always, table_mb: 1}
  DeeperTable: {type: Mobility, time: *time, table: deeper, table_mb: 1}
  TinyTable: {type: Mobility, time: *time, table: always, table_mb: 0.01}
  Killers: {type: Mobility, time: *time, killers: true}
  Territory: {type: Mobility, time: *time, heuristic: territory}
  Endgame: {type: Mobility, time: *time, endgame: true}
opponents:
  Plain: {type: Mobility, time: *time}
