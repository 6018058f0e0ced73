"""Support for code that is compiled with Numba.

Rules are *portable*: the same source runs as plain Python and inside compiled kernels.

    jit                           marks code as portable or as a kernel
    bits, wide, rng, memory       what such code is written with
    moveset, movelist             sets of moves
    callbacks, clock              calls back into Python, and the time
    compiler, *instructions       hand it all to Numba, once a kernel is first called
    checked                       makes users' compiled code raise where it would overflow
    cache, fingerprint            keep the compiled code on disk
    internals, pipelines          all that rests on Numba's private interface

Importing the first four rows does not import Numba, which takes longer than a small run.
"""
