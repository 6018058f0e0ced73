"""A user's own heuristic, as it was written, at the best speed that leaves its scores the same.

request, constants      what an agent's options say of it
loading, jitted         the function itself, be it a method or a nested one
finding/                how it is to be called: by evidence, or by asking
calling/                calling it in that way
running/                doing so inside a search: as tables, compiled, or interpreted
python_chess/           finding and running, for a function of python-chess's Board
heuristic, of_a_state   all of this, for a game with cells and for one without
base, scoring           as an agent has it
"""
