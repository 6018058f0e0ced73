"""Failures that are explained to the user in words, without a traceback."""

import importlib
from types import ModuleType


class ArenaError(Exception):
    """The work cannot go on, for a reason that the message names. Exit status 1."""


class InputError(ArenaError, ValueError):
    """Something that the user gave is wrong. Exit status 2."""


def import_extra(module: str, *, extra: str, package: str) -> ModuleType:
    """Import an optional dependency, or say how to add it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ArenaError(
            f"this needs the '{extra}' extra; add it with: pip install {package}"
        ) from error
