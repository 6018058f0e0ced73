# Does fighting on in a lost position win games against fallible opponents?
game: connect4
seeds: 500
openings: {plies: 4}
agents:
  WinLoss:
    sweep:
      when_lost: [give_up, delay, shallower]
opponents: [OurAgent, MonteCarloAI]
