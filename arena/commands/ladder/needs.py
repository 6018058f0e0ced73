"""Which of an agent's files a ladder keeps, and what its options need to find their copies."""

import ast
import contextlib
import importlib.util
import itertools
import os
import re
import shutil
from pathlib import Path

from arena.agent import agent_type
from arena.model.experiment import AgentSpec
from arena.model.moving import moved_options
from arena.usercode.files import INTERPRETER, is_users, name_of, possible_data
from arena.usercode.pickling import places_of
from arena.usercode.source import code_in, imported_by, parse_leniently
from arena.usercode.variables import has_a_name_of_code

_INSTALLED = ("/usr", "/opt")
_PRIVATE = re.compile(r"\.git|.*\.env|\.env\..*")
_BYTES_KEPT_IN_CASE = 2**24
_WORD = re.compile(rb"[\w.-]{3,}")


def is_private(spec: AgentSpec, path: str) -> bool:
    """Say whether a file is of a kind that holds secrets, and the user has not asked to keep it."""
    steps = name_of(Path(path), Path(spec.home or "")).split("/")
    return path not in spec.files and any(map(_PRIVATE.fullmatch, steps))


def is_installed(spec: AgentSpec, path: str) -> bool:
    """Say whether a file is installed software that is no part of the agent."""
    is_own = path in spec.files or Path(path).is_relative_to(str(spec.home))
    if is_own or not any(map(Path(path).is_relative_to, _INSTALLED)):
        return False
    return bool(moved_options(spec.options, [path], Path()) == spec.options)  # no option names it


def is_an_interpreter(path: str) -> bool:
    return bool(INTERPRETER.fullmatch(Path(path).name))


def named_data(spec: AgentSpec) -> list[Path]:
    """List the small files in its folder that its code names. A rare position may need one."""
    if not spec.home:
        return []
    words = set[str]().union(*map(_words_in, map(Path, spec.files)))
    names = (name for name in possible_data(Path(spec.home)) or () if not has_a_name_of_code(name))
    files = [Path(spec.home, name) for name in names if words.issuperset(name.split("/"))]
    files = [file for file in files if not (str(file) in spec.files or is_private(spec, str(file)))]
    files.sort(key=lambda file: (file.stat().st_size, file))
    totals = itertools.accumulate(file.stat().st_size for file in files)
    return [file for file, total in zip(files, totals, strict=True) if total <= _BYTES_KEPT_IN_CASE]


def _words_in(file: Path) -> set[str]:
    """Give what may be parts of paths: Python's strings, or any other program's words."""
    if file.suffix == ".py":
        nodes = ast.walk(parse_leniently(code_in(file)))
        values = (node.value for node in nodes if isinstance(node, ast.Constant))
        return {
            part for text in values if isinstance(text, str) for part in re.split(r"[/\\]", text)
        }
    is_a_program = has_a_name_of_code(file.name) or os.access(file, os.X_OK)
    if not is_a_program or is_an_interpreter(file.name):
        return set()
    if file.stat().st_size > _BYTES_KEPT_IN_CASE:
        return set()
    return set(map(os.fsdecode, _WORD.findall(file.read_bytes())))


def movable(spec: AgentSpec) -> AgentSpec:
    """Put in an agent's options what its copy would otherwise look up in the old place."""
    if spec.home and isinstance(spec.options.get("command"), list):
        return _with_programs_named(spec)
    if "file" in spec.options and "imports" in agent_type(spec.type).options_model.model_fields:
        return _with_packages_named(spec)
    return spec


def _with_programs_named(spec: AgentSpec) -> AgentSpec:
    """Name a command's programs in full, except an interpreter, which works only where it is."""

    def in_full(word: str) -> str:
        beside, installed = spec.path_of(word), shutil.which(word)
        if is_an_interpreter(word):
            return beside if beside in spec.files else word
        return installed if installed in spec.seen.data and Path(word).name == word else word

    own = zip(spec.files, spec.file_digests, strict=True)
    files = {path: content for path, content in own if not is_an_interpreter(path)}
    options = spec.options | {"command": list(map(in_full, spec.options["command"]))}
    fields = {"options": options, "files": tuple(files), "file_digests": tuple(files.values())}
    return spec.model_copy(update=fields)


def _with_packages_named(spec: AgentSpec) -> AgentSpec:
    """Add to `imports` the user's own packages, on PYTHONPATH or installed as editable."""
    modules = [Path(path) for path in spec.seen.data if path.endswith(".py")]
    places = set(spec.options.get("imports", ()))
    for name in imported_by([*(Path(p) for p in spec.files if p.endswith(".py")), *modules]):
        with contextlib.suppress(ImportError, ValueError):
            for place in places_of(importlib.util.find_spec(name)):
                if is_users(name, place) and any(file.is_relative_to(place) for file in modules):
                    places.add(place)
    options = spec.options | {"imports": sorted(places)}
    return spec.model_copy(update={"options": options}) if places else spec
