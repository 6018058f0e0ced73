"""Telling from its text, without running it, which kind of agent a Python file holds."""

import ast
import re
import warnings
from pathlib import Path

_COURSE_WORDS = re.compile(r"\bconnect4Player\b|def play\(\s*self,\s*env\b")
_PYTHON_WORDS = re.compile(r"\b(choose|legal_moves)\b|\bimport arena\b|\bfrom arena\b")
_OBSERVATION = "obs(erv|[^a-z]|$)"  # how a Kaggle agent names its first argument
_KAGGLE_WORDS = re.compile(r"kaggle|\b(obs|observation|inarow)\b")


def kind_of(file: Path, name: str | None) -> str:
    """`python`, `kaggle` or `course`. In doubt the first, whose errors say what an agent is."""
    try:
        text = file.read_bytes().decode(errors="replace").lstrip("\ufeff")
    except OSError:
        return "python"
    definitions = _definitions(text)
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
    if _KAGGLE_WORDS.search(text):
        return "kaggle"
    return "kaggle" if functions and not _PYTHON_WORDS.search(text) else "python"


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


def _required(function: ast.FunctionDef) -> int:
    return len(function.args.args) - len(function.args.defaults)
