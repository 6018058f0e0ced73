"""Games whose rules are not arena's own: a user's file, and OpenSpiel's.

file, openspiel      make a `Game` of each
state                a state as Python sees it
board, board_rules   a file's four functions on a board, and checking them
names                what else a file may say
classes, frameworks  a class with states of its own, and how each framework's is translated
class_trial          checking such a class
handle               a state as compiled code sees it: a place on a stack, with rules to call
stack                that stack, and the calls from compiled code back into Python
compiling            the four functions, compiled to be called in their place
"""
