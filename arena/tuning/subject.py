"""The agent being tuned, and the variants that can be made of it."""

from collections.abc import Mapping
from typing import Any

from ..agent import Setting
from ..experiment import dotted
from ..experiment.document import Map
from ..experiment.model import AgentSpec
from ..experiment.specs import HARNESS_KEYS, resolve
from ..text import find


class Subject:
    def __init__(self, name: str, written: Map, setting: Setting) -> None:
        self.name, self._setting = name, setting
        self.definition = Map(written.origin)
        for key, value in written.items():
            self.definition.put(find(key, HARNESS_KEYS) or key, value, written.where(key))
        self.ranges: Map = self.definition.pop("tune")
        self.start, agent = resolve(name, self.definition, setting)
        self._options = agent.options.effective(setting.game)

    def variant(self, values: Mapping[str, Any]) -> AgentSpec:
        """The agent with some options changed. Raises `BadOptions`."""
        definition = self.definition.merged()
        for key in values:
            for written in [k for k in definition if f"{self.spelled(k)}.".startswith(f"{key}.")]:
                del definition[written]
        definition.update(values)
        return resolve(self.name, definition, self._setting)[0]

    def spelled(self, key: str) -> str:
        """A dotted key, with its option in the proper spelling."""
        head, *path = key.split(".")
        return ".".join([find(head, self._options) or head, *path])

    def starting_value(self, key: str) -> Any:
        """None where the option is unset, or the path leads nowhere."""
        try:
            return dotted.get(self._options, key.split("."))
        except ValueError:
            return None
