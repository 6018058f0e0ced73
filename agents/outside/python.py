"""Agents written for arena: a `choose` function or class in a file, a module or a notebook."""

import importlib.machinery
import importlib.util
from pathlib import Path
from typing import Any, Self

from pydantic import Field, JsonValue, ValidationInfo, model_validator

from arena.agent.base import Observed
from arena.agent.options import context_of
from arena.common.text import split_reference
from arena.usercode.files import name_of, named_in

from . import objects
from .hosted import Hosted, HostedOptions, Reference


class PythonOptions(HostedOptions):
    file: Reference | None = Field(
        None, description="A Python file. mine.py:MyAgent picks among several agents"
    )
    module: str | None = Field(
        None, description="In place of file: an importable module, such as bots.mine:MyAgent"
    )
    options: dict[str, JsonValue] = Field(
        {}, description="Keyword arguments for the class, or for each call of the function"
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
        if not (places := objects.places_of(spec)):
            raise ValueError(f"there is no module {top!r}, installed or beside the config")
        return values | {"imports": places}

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.file, self.module, self.pickled))) != 1:
            raise ValueError("give either file or module, such as file: mine.py")
        return self


class Python(Hosted[PythonOptions]):
    """Your own choose(position, context), as a function or a method of a class."""

    options_model = PythonOptions
    kind = "python"

    @property
    def observed_home(self) -> Path:
        return (
            Path(self.options.imports[0]).parent if self.options.module else super().observed_home
        )

    @property
    def _places(self) -> list[Path]:
        return [*super()._places, *named_in(self.options.options, self._folder)]

    def observed_so_far(self) -> Observed:
        # Compiled libraries open their models unseen.
        named = filter(Path.is_file, named_in(self.options.options, self._folder))
        return (
            super()
            .observed_so_far()
            .plus(Observed(frozenset(name_of(f, self.observed_home) for f in named)))
        )

    def identity(self) -> dict[str, Any]:
        fingerprint, _ = objects.unpack(self.options.pickled or "")
        return super().identity() | {"pickled": fingerprint, "imports": None}

    def _source(self) -> dict[str, Any]:
        source = super()._source() | self.options.model_dump(include={"options"})
        if self.options.module:
            source["module"], source["name"] = split_reference(self.options.module)
        return source
