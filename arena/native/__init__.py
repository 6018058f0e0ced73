"""Support for code that is compiled with Numba.

Rules are *portable*: the same source runs as plain Python and inside compiled kernels. Only
`jit`, `states`, `cache` and `memory` import Numba, so positions can be used without paying for it.
"""
