"""The user's code behind an agent: its files, and what it was seen to do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from arena.usercode.files import name_of


class Observed(NamedTuple):
    """What an agent was seen to do that decides its play, though its options do not say so."""

    read: frozenset[str] = frozenset()  # files, by their paths from its home
    written: frozenset[str] = frozenset()
    seeded: frozenset[str] = frozenset()  # generators that are seeded again once it has loaded
    variables: frozenset[str] = frozenset()  # of the environment
    unseen: frozenset[str] = frozenset()  # "files" or "variables", if it may read others too
    # Why it plays otherwise than its code and data once did. The user is shown each first line.
    changes: frozenset[str] = frozenset()

    @property
    def learnt(self) -> frozenset[str]:
        """The files that it both reads and writes."""
        return self.read & self.written

    def plus(self, other: "Observed") -> "Observed":
        return Observed(*map(frozenset.union, self, other))


class RunFacts(NamedTuple):
    """What a run knows of a user's code, beyond the agent's options."""

    time_limit: float | None = None  # the agent's own, or else the config's
    time_margin: float | None = None  # likewise
    memory_limit: int | None = None  # bytes
    digests: tuple[str, ...] = ()  # of every file and variable that it depends on
    observed: Observed = Observed()  # of it so far, in any process
    origin: str = ""  # what tells it from a copy of it elsewhere
    first_home: str | None = None  # as in `AgentSpec`


class HeuristicUse(NamedTuple):
    """How an agent runs a user's heuristic."""

    label: str  # such as mine.py:score
    call: str  # in words
    way: Literal["tables", "compiled", "interpreted"]
    why_no_tables: str = ""

    def __str__(self) -> str:
        way = "as tables" if self.way == "tables" else self.way
        why = f" (no tables: {self.why_no_tables})" if self.why_no_tables else ""
        return f"{self.label} is called as {self.call}, and runs {way}{why}"


class UserCode(ABC):
    """What an agent offers as its `user_code`, if a user wrote any part of it."""

    home: Path  # the folder from which its files are named
    files: list[Path]  # of its code, as absolute paths in a repeatable order
    facts = RunFacts()  # set before the agent is prepared
    label = ""  # what to call it, if it runs in arena's own process

    # These two are known once the agent is prepared.
    use: HeuristicUse | None = None
    notices: tuple[str, ...] = ()

    def observed(self) -> Observed:
        """Give all that was seen of it since the agent was built."""
        seen = self._seen()
        # Its code is no data: not even to a copy of it that lies beside it, under another name.
        return seen._replace(read=seen.read - {name_of(file, self.home) for file in self.files})

    @abstractmethod
    def _seen(self) -> Observed: ...

    def contexts(self) -> Iterable[list[Path]]:
        """List files that may show how to call it, though it never reads them: a few, and more."""
        return []

    def take_output(self) -> str:
        """Give what it has printed for its log since the last call."""
        return ""

    def progress(self) -> int:
        """Give another thread a count that stands still only while this code is stuck."""
        return 0
