"""Failures that are explained to the user in words, without a traceback."""

import functools
import importlib
import logging
from types import ModuleType


class ArenaError(Exception):
    """The work cannot go on, for a reason that the message names. Exit status 1."""


class InputError(ArenaError, ValueError):
    """Something that the user gave is wrong. Exit status 2."""


class RulesError(InputError):
    """A game's own code has failed. It stops the work, and is never counted against an agent."""


class CodeFailure(ArenaError):
    """Code that runs inside a worker has stopped the work: it raised, crashed or never returned."""

    agent_key = ""  # whose it is, if that is known


class HeuristicError(CodeFailure, InputError):
    pass


def import_extra(module: str, *, extra: str, package: str) -> ModuleType:
    """Import an optional dependency, or say how to add it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ArenaError(
            f"this needs the '{extra}' extra; add it with: pip install {package}"
        ) from error


@functools.cache
def warn_once(message: str) -> None:
    """Warn once in this process, however many of its workers say the same."""
    logging.getLogger("arena").warning("%s", message)
