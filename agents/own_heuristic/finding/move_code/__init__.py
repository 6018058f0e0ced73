"""Learning the author's board, by replaying arena's games through the author's own move code.

starts, codings, drivers   the search for a way to start a game, and to play its moves
copies, replays            taking copies of the user's objects along the way
learning                   what each variable in them stands for
upkeep                     variables that the program, and not its move code, keeps up to date
"""
