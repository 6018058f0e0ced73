"""What code that was written years ago, or for Kaggle, expects of its surroundings."""

import ast
import math
import re
import sys
from pathlib import Path

import numpy as np

from .source import code_in, parse

_FOLDER_ON_KAGGLE = "/kaggle_simulations/agent"

_COMPILING = re.compile("jit|vectorize")
_REMOVED_FROM_NUMPY = {
    "int": int,
    "float": float,
    "complex": complex,
    "object": object,
    "str": str,
    "unicode": str,
    "float_": np.float64,
    "complex_": np.complex128,
    "bool8": np.bool_,
    "int0": np.intp,
    "uint0": np.uintp,
    "string_": np.bytes_,
    "unicode_": np.str_,
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), math.inf),
    "NINF": -math.inf,
    "NaN": math.nan,
    "NAN": math.nan,
    "PZERO": 0.0,
    "NZERO": -0.0,
    "product": np.prod,
    "cumproduct": np.cumprod,
    "alltrue": np.all,
    "sometrue": np.any,
    "round_": np.round,
    "row_stack": np.vstack,
    "trapz": np.trapezoid,
    "mat": np.asmatrix,
    "math": math,
    "in1d": lambda *arguments, **keywords: np.isin(*arguments, **keywords).ravel(),
    "asscalar": lambda array: array.item(),
    "asfarray": lambda values, dtype=np.float64: np.asarray(values, dtype),
}


def parse_for_running(file: Path) -> ast.Module:
    """Parse a file, and make its paths into a submission's folder on Kaggle lead to its own."""
    text = code_in(file)
    tree = parse(text, file)
    if _FOLDER_ON_KAGGLE.encode() in text:
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                node.value = node.value.replace(_FOLDER_ON_KAGGLE, file.parent.as_posix())
    return tree


def restore_numpy_names() -> None:
    """Put back the names that NumPy has removed since 1.20."""
    for name, value in _REMOVED_FROM_NUMPY.items():
        vars(np).setdefault(name, value)


def restore_forking() -> None:
    """Make a `Process` a fork on Linux, as it was until Python 3.14."""
    if sys.platform == "linux" and sys.version_info >= (3, 14):
        import multiprocessing

        # Unlike `set_start_method`, this leaves the agent free to call that itself.
        forking = multiprocessing.get_context("fork")
        multiprocessing.context._default_context._default_context = forking


def restore_numpy_names_in(tree: ast.Module) -> None:
    """Put back NumPy's old names only if this code uses one, as the process may be the user's."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name("np" | "numpy"), name) if name in _REMOVED_FROM_NUMPY:
                restore_numpy_names()
            case ast.Call(ast.Attribute(ast.Name("np" | "numpy"), "sum"), [ast.GeneratorExp()], []):
                node.func = ast.parse("__builtins__['sum']", mode="eval").body  # as before 2.4
                for part in ast.walk(node.func):
                    ast.copy_location(part, node)


def turn_off_numbas_cache(tree: ast.Module) -> None:
    """Drop `cache=`, as a cache that names arena's module would break the user's own import."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if _COMPILING.search(name):
                node.keywords = [keyword for keyword in node.keywords if keyword.arg != "cache"]
