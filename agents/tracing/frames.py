"""A function of the user's, and one call of it, as the tracer holds them."""

import dataclasses
from collections.abc import Sequence
from types import CellType
from typing import Any

from arena.usercode.definitions import FunctionNode, mangled

from .paths import Names
from .syntax import scope_of


@dataclasses.dataclass(slots=True, eq=False)
class Closure:
    """A function of the user's, with what it can see."""

    node: FunctionNode
    file: str
    owner: str  # the class around it, which mangles private names
    globals: dict[str, Any]
    cells: dict[str, CellType]
    outer: "Frame | None"
    defaults: Sequence[Any]
    named_defaults: dict[str, Any]


@dataclasses.dataclass(slots=True)
class Frame:
    """One call of a function, or one comprehension."""

    closure: Closure
    names: Names
    local: frozenset[str]
    outer: "Frame | None"
    line: int = 0
    call: Any = None  # the regions that `return`, `break` and `continue` leave
    loop: Any = None
    turn: Any = None
    consumer: Any = None  # of what it yields

    def scope_of(self, name: str) -> "Frame | None":
        """Give the frame that holds a name, unless it is a global or a real closure's."""
        if name in self.local:
            return self
        is_global = name in scope_of(self.closure.node).declared_global
        return None if is_global or not self.outer else self.outer.scope_of(name)

    def mangled(self, name: str) -> str:
        return mangled(name, self.closure.owner)
