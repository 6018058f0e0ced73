"""Games whose rules are not arena's own: a user's plain file, and OpenSpiel's.

file, openspiel    make a `Game` of each
names, trial       what a file may also say, and the random games that check it
state, board       states, as Python sees them
handle             a state as compiled code sees it: a place on a stack, with rules to call
stack              that stack, and the calls from compiled code back into Python
compiling          a file's rules, compiled to be called in their place
"""
