"""Telling from its text, without running it, which kind of agent a Python file holds."""

import ast
import re
import warnings
from pathlib import Path

from arena.games import Game

from .host.kaggle import GAME as KAGGLE_GAME

_COURSE_WORDS = re.compile(r"\bconnect4Player\b|def play\(\s*self,\s*env\b")
_PYTHON_WORDS = re.compile(r"\b(choose|legal_moves)\b|\bimport arena\b|\bfrom arena\b")
_OBSERVATION = "obs(erv|[^a-z]|$)"  # how a Kaggle agent names its first argument
_KAGGLE_WORDS = re.compile(r"kaggle|\b(obs|observation|inarow)\b")
_OBSERVATION_WORDS = re.compile(
    r"""\b(obs|observation)\b|[.'"](board|mark|step|remainingOverageTime)\b"""
)


def kind_of(file: Path, name: str | None, game: Game) -> str:
    """`python`, `kaggle` or `course`. In doubt the first, whose errors say what an agent is."""
    try:
        text = file.read_bytes().decode(errors="replace").lstrip("\ufeff")
    except OSError:
        return "python"
    definitions = everything = _definitions(text)
    if name in definitions:
        definitions = {name: definitions[name]}
    classes = [node for node in definitions.values() if isinstance(node, ast.ClassDef)]
    functions = [node for node in definitions.values() if isinstance(node, ast.FunctionDef)]
    if _COURSE_WORDS.search(text) and not (name and (functions or any(map(_chooses, classes)))):
        return "course"
    if functions and functions[-1].name != "choose" and _takes(functions[-1], _OBSERVATION):
        return "kaggle"
    if "choose" in definitions or any(map(_chooses, classes)):
        return "python"
    if functions and _takes(functions[-1], "pos"):
        return "python"
    if functions and _required(functions[-1]) > 2:
        return "kaggle" if any(_takes(each, _OBSERVATION) for each in functions) else "python"
    if functions and not _OBSERVATION_WORDS.search(text) and _indexes(functions[-1], 0, everything):
        return "python"  # it takes a board
    if _KAGGLE_WORDS.search(text):
        return "kaggle"
    may_be_one = game.name == KAGGLE_GAME and functions and not _PYTHON_WORDS.search(text)
    return "kaggle" if may_be_one else "python"


def _definitions(text: str) -> dict[str | None, ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError):
        return {}  # loading the file will say what is wrong with it
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}


def _chooses(node: ast.ClassDef) -> bool:
    return any(isinstance(item, ast.FunctionDef) and item.name == "choose" for item in node.body)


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
