"""Users' own agents, each in a process of its own so that an accident costs only its game."""
