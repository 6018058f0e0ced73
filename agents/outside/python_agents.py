"""The agent types that are written in Python: their options, and telling which one a file holds."""

import importlib.machinery
import importlib.util
from pathlib import Path
from typing import Any, Self

from pydantic import Field, JsonValue, ValidationInfo, create_model, model_validator

from arena.agent import OptionContext
from arena.agent.options import context_of
from arena.common.errors import InputError
from arena.common.text import split_reference
from arena.usercode import pickling
from arena.usercode.source import Source

from .hosted import Hosted, HostedOptions, Reference
from .kinds import course, cs50, kaggle, python, python_chess, udacity
from .kinds.kind import Kind, Text

# From the surest signs to the weakest: the first kind that fits decides.
_KINDS = (
    python_chess.PythonChess,
    course.Course,
    kaggle.Kaggle,
    udacity.Udacity,
    cs50.Cs50,
    python.Python,
)


def _kind_of(source: object, context: OptionContext) -> type[Kind]:
    kinds = _KINDS if context.game.is_chess else _KINDS[1:]
    if not isinstance(source, str):
        return next(kind for kind in kinds if kind.is_object(source))
    path, name = split_reference(source)
    text = Text(context.folder / Path(path).expanduser(), name)
    if found := next((kind for kind in kinds if kind.is_in(text)), None):
        return found
    if name and text.functions and not kaggle.Kaggle.plays_only(context.game):
        raise InputError(
            f"{name} may be Kaggle's agent(observation, configuration), or arena's "
            "choose(position, context): give it `type: kaggle` or `type: python`"
        )
    return python.Python  # whose errors say what an agent is


class _Recognised(Hosted[Any]):
    @classmethod
    def adopt(cls, source: object, context: OptionContext) -> dict[str, Any] | None:
        if _kind_of(source, context) is not cls.kind:
            return None
        if isinstance(source, str):
            return {"file": source}
        pickled, imports = pickling.pack(source)
        return {"pickled": pickled, "imports": imports}


def _agent_type(kind: type[Kind], base: type[HostedOptions] = HostedOptions) -> Any:
    """Make the agent type for a kind, with the options that it describes."""
    fields: dict[str, Any] = {"file": (Reference | None, Field(None, description=kind.about_file))}
    if kind.about_options:
        fields["options"] = (dict[str, JsonValue], Field({}, description=kind.about_options))
    options = create_model(f"{kind.__name__}Options", __base__=base, **fields)
    members = {"__doc__": kind.__doc__, "__module__": __name__, "options_model": options}
    return type(kind.__name__, (_Recognised,), members | {"kind": kind, "usual_clock": kind.clock})


class _FileOrModule(HostedOptions):
    module: str | None = Field(
        None, description="In place of file: an importable module, such as bots.mine:MyAgent"
    )

    @model_validator(mode="before")
    @classmethod
    def _locate_module(cls, values: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if not isinstance(module := values.get("module"), str) or "imports" in values:
            return values
        top = split_reference(module)[0].partition(".")[0]
        spec = importlib.machinery.PathFinder.find_spec(top, [str(context_of(info).folder)])
        if spec is None or spec.origin is None:
            spec = (top.isidentifier() and importlib.util.find_spec(top)) or spec
        if not (places := pickling.places_of(spec)):
            raise ValueError(f"there is no module {top!r}, installed or beside the config")
        return values | {"imports": places}

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.file, self.module, self.pickled))) != 1:
            raise ValueError("give either file or module, such as file: mine.py")
        return self

    def source(self) -> Source:
        if not self.module:
            return super().source()
        module, name = split_reference(self.module)
        return Source(name=name, module=module, imports=self.imports)


Course = _agent_type(course.Course)
Cs50 = _agent_type(cs50.Cs50)
Kaggle = _agent_type(kaggle.Kaggle)
PythonChess = _agent_type(python_chess.PythonChess)
Udacity = _agent_type(udacity.Udacity)


class Python(_agent_type(python.Python, _FileOrModule)):  # type: ignore[misc]
    __doc__ = python.Python.__doc__

    def identity(self) -> dict[str, Any]:
        """Include `pickled` and `imports` even when empty, since stored keys cover them."""
        return {"pickled": "", **super().identity(), "imports": None}
