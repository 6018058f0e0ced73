"""Finding out how a heuristic is to be called: from evidence, or else by asking.

What the user's text tells:

    nearby, project            the files around it, and their functions
    passing, changes, hints    what the program passes, what it changes, and how it uses a variable
    names, symbols             what its words suggest

What is worth trying:

    layouts, pits              plain boards
    move_code/                 the author's own objects, learnt by replaying games through them
    constructors, owners       making objects, such as a method's `self`
    set_ups, modules           what else the program sets before it searches
    arguments, candidates      a role for each argument, and whole readings

Which of those holds:

    samples, trial, renaming   trying one reading
    counters                   what it would leave behind
    evidence                   weighing several
    forms, detection           the order in which they are tried

The outcome:

    describing, questions      what the user is told
    saving                     it is found once, for every worker
"""
