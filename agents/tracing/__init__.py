"""Turning a function of a board into tables and exact arithmetic, by running it on unknown cells.

Both sides of every `if` are taken and merged. Whatever has no exact model raises `Untraceable`.

Values that depend on the board:

    symbols                   their kinds
    tables, listing           one of few cells: any pure call is made for each choice of them
    formulas, scalars         one of many cells: arithmetic, in the function's own order
    words                     a bitboard
    choices                   conditions, and merging two values

Running Python on them:

    paths, memory, objects    branches, ways out, and what they change
    syntax, interpreter       statements and expressions
    frames, calls             the user's functions
    memos, repeats            calls that the function remembers, and calls that the tracer does
    operators, containers, methods, library, models, arrays, numpy_functions
                              what Python and NumPy do
    trace                     a whole call

Running the result:

    translating, covers       from a traced score to a program
    program, machine          its arrays, and the compiled code that reads them
"""
