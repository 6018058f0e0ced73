"""Which other files a user's Python file pulls in."""

import ast
import warnings
from collections.abc import Iterator
from pathlib import Path


def with_siblings(file: Path) -> list[Path]:
    """A file, then the modules beside it that it imports, directly or not. Nothing is run."""
    found, waiting = {file: None}, [file]
    while waiting:
        for module in _imported(waiting.pop(), file.parent):
            if module not in found:
                found[module] = None
                waiting.append(module)
    return list(found)


def _imported(file: Path, root: Path) -> Iterator[Path]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # loading the file will say what is wrong with it
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _modules_along(root, alias.name)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(file.parents):
            start = file.parents[node.level - 1] if node.level else root
            for alias in node.names:
                yield from _modules_along(start, f"{node.module or ''}.{alias.name}")


def _modules_along(folder: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        candidates = (folder / part / "__init__.py", folder / f"{part}.py")
        yield from (file for file in candidates if file.is_file())
        folder /= part
