"""A user's own heuristic, as it was written, at the best speed that leaves its scores the same.

Finding the function:

    source                     where a config says that it is
    outline, constants         what the text of its files tells
    script, stand_ins          running those files, but not the game in them
    loading, methods, jitted   the function itself, be it a method or a nested one

Calling it:

    layout, forms              the boards and the arguments that it may take
    samples, detection         which of them it does take, found by trying

Running it in a search:

    terms, tables, checks      as a sum over cells and lines, if it is one
    lookup, bitboards          reading those tables in compiled code
    direct, compiling          calling it at every leaf: compiled, or else interpreted
    base, heuristic, openspiel all of this, as the search uses it
"""
