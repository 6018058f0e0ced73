"""A heuristic that is written on python-chess.

finding, passing     how it is called, and whose score it gives
direct               calling it at every leaf, on a real `Board`
model, inputs        tracing it, on a board of unknown squares
probes, lookup       running that trace in a search
"""
