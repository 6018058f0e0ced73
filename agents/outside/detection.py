"""Telling from its text, without running it, which kind of agent a Python file holds."""

import ast
import inspect
import re
import warnings
from pathlib import Path

from .host.cs50 import SYMBOLS

_COURSE_WORDS = re.compile(r"\bconnect4Player\b|def play\(\s*self,\s*env\b")
_PYTHON_WORDS = re.compile(r"\b(choose|legal_moves)\b|\bimport arena\b|\bfrom arena\b")
_OBSERVATION = "obs(erv|[^a-z]|$)"  # how a Kaggle agent names its first argument
_SCORING = re.compile("score|eval|heuristic", re.IGNORECASE)
_KAGGLE_WORDS = re.compile(r"kaggle|\b(obs|observation|inarow)\b")
_OBSERVATION_WORDS = re.compile(
    r"""\b(obs|observation)\b|[.'"](board|mark|step|remainingOverageTime)\b"""
)


def kind_of(file: Path, name: str | None, *, kaggle_plays_this_game: bool) -> str:
    """The name of an agent type. In doubt `python`, whose errors say what an agent is.

    The evidence goes from the surest to the weakest, and the first that fits decides.
    """
    text = _text_of(file)
    everything = _definitions(text)
    candidates = {name: everything[name]} if name in everything else everything
    functions = [node for node in candidates.values() if isinstance(node, ast.FunctionDef)]
    has_our_class = any(map(_chooses, candidates.values()))
    last = functions[-1] if functions else None  # the one that Kaggle would play

    # 1. The course's base class or method, unless the user named something else in that file.
    names_another_kind = name and (functions or has_our_class)
    if _COURSE_WORDS.search(text) and not names_another_kind:
        return "course"

    # 2. A last function that takes an observation. It may well have a helper called `choose`.
    if last and last.name != "choose" and _takes(last, _OBSERVATION):
        return "kaggle"

    # 3. The exact names that Udacity or CS50 hand out, in a file that has no agent of ours.
    if not (has_our_class or "choose" in candidates or any(map(_takes_a_context, functions))):
        gets_moves = any(_gets_moves(node, everything) for node in candidates.values())
        if gets_moves or re.search(r"(?s)def get_action\b.*\bqueue\.put\b", text):
            return "udacity"
        if _is_cs50(text, functions):
            return "cs50"

    # 4. Our own names: `choose`, or a function that takes a position.
    if "choose" in candidates or has_our_class or (last and _takes(last, "pos")):
        return "python"

    # 5. Too many arguments for any agent: a helper. A submission has its agent further up.
    if last and _required(last) > 2:
        return "kaggle" if any(_takes(each, _OBSERVATION) for each in functions) else "python"

    # 6. A function that indexes or scores a board, in a file that knows of no observation.
    if last and not _OBSERVATION_WORDS.search(text) and _indexes(last, 0, everything):
        return "python"
    if last and last.name in _heuristics(text, everything):
        return "python"

    # 7. Kaggle's words anywhere; or, in its game, a function with none of ours around it.
    if _KAGGLE_WORDS.search(text):
        return "kaggle"
    if kaggle_plays_this_game and last and not _PYTHON_WORDS.search(text):
        return "kaggle"
    return "python"


def kind_of_object(agent: object) -> str:
    """Likewise for a function or a class that was given to `arena.run`."""
    if inspect.isclass(agent) and not hasattr(agent, "choose"):
        if "time_left" in _parameters(getattr(agent, "get_move", None)):
            return "udacity"
        if _parameters(getattr(agent, "play", None))[1:2] == ["env"]:
            return "course"
    first = _parameters(agent)[:1]
    return "kaggle" if first and re.match(_OBSERVATION, first[0].lstrip("_")) else "python"


def _parameters(function: object) -> list[str]:
    return list(inspect.signature(function).parameters) if inspect.isfunction(function) else []


def heuristics_in(file: Path) -> list[str]:
    """The functions that plainly score a board, in a file that has no sign of an agent."""
    text = _text_of(file)
    return _heuristics(text, _definitions(text))


def _heuristics(text: str, definitions: dict[str | None, ast.stmt]) -> list[str]:
    if _OBSERVATION_WORDS.search(text) or _PYTHON_WORDS.search(text):
        return []
    functions = (f for f in definitions.values() if isinstance(f, ast.FunctionDef))
    scoring = (f for f in functions if _SCORING.search(f.name) and not _takes_a_context(f))
    return [function.name for function in scoring if _takes(function, "board|grid")]


def _text_of(file: Path) -> str:
    try:
        return file.read_bytes().decode(errors="replace").lstrip("\ufeff")
    except OSError:
        return ""  # loading the file will say what is wrong with it


def _definitions(text: str) -> dict[str | None, ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError):
        return {}  # loading the file will say what is wrong with it
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}


def _chooses(node: ast.stmt) -> bool:
    """Is it a class with a `choose` method?"""
    members = node.body if isinstance(node, ast.ClassDef) else []
    return any(isinstance(item, ast.FunctionDef) and item.name == "choose" for item in members)


def _gets_moves(node: ast.stmt | None, others: dict[str | None, ast.stmt]) -> bool:
    """Is it a class with `get_move(self, game, time_left)`, of its own or from a parent?"""
    if not isinstance(node, ast.ClassDef):
        return False
    others = {name: other for name, other in others.items() if other is not node}
    methods = (m for m in node.body if isinstance(m, ast.FunctionDef) and m.name == "get_move")
    return any(argument.arg == "time_left" for m in methods for argument in m.args.args) or any(
        _gets_moves(others.get(ast.unparse(parent)), others) for parent in node.bases
    )


def _takes_a_context(function: ast.FunctionDef) -> bool:
    return any(second.arg in ("context", "ctx") for second in function.args.args[1:2])


def _is_cs50(text: str, functions: list[ast.FunctionDef]) -> bool:
    has_symbols = all(re.search(rf"^(\w+, *)*{name}\b[^=\n]*=", text, re.M) for name in SYMBOLS)
    return has_symbols and any(f.name == "minimax" and _required(f) == 1 for f in functions)


def _takes(function: ast.FunctionDef, pattern: str) -> bool:
    return any(re.match(pattern, first.arg.lstrip("_")) for first in function.args.args[:1])


def _indexes(function: ast.FunctionDef, place: int, others: dict[str | None, ast.stmt]) -> bool:
    """Does it, or a function that it hands it to, index this argument as if it were a list?"""
    if place >= len(function.args.args):
        return False

    def is_it(node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id == function.args.args[place].arg

    others = {name: node for name, node in others.items() if node is not function}
    for node in ast.walk(function):
        if isinstance(node, ast.Subscript) and is_it(node.value):
            return True
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            called = others.get(node.func.id)
            places = [n for n, argument in enumerate(node.args) if is_it(argument)]
            if isinstance(called, ast.FunctionDef) and any(
                _indexes(called, n, others) for n in places
            ):
                return True
    return False


def _required(function: ast.FunctionDef) -> int:
    return len(function.args.args) - len(function.args.defaults)
