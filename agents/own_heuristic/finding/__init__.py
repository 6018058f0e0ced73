"""Finding out how a heuristic is to be called: from evidence, or else by asking.

What is worth trying:

    nearby, project            the files around it, and what their text tells
    passing                    what its own calls pass
    names, symbols             what the user's words suggest
    layouts, pits              plain boards
    move_code/                 the author's own objects, learnt by replaying games through them
    constructors, owners       making objects, such as a method's `self`
    candidates                 whole readings, with a role for each argument

Which of those holds:

    samples, trial, renaming   trying one reading
    evidence                   weighing several
    forms, detection           the order in which they are tried

The outcome:

    describing, questions      what the user is told
    saving                     it is found once, for every worker
"""
