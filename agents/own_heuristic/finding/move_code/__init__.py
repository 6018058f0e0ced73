"""Learning the author's board, by replaying arena's games through the author's own move code.

starts, codings, calls     the ways to start a game, to write a move, and to make it
drivers                    the search among those
copies, replays            taking copies of the user's objects along the way
learning                   what each variable in them stands for
upkeep                     variables that the program, and not its move code, keeps up to date
"""
