"""What an agent's options say of its heuristic."""

from typing import Any, NamedTuple

from arena.games import Game
from arena.usercode.files import file_digest
from arena.usercode.source import Source

from ..heuristics.registry import Floats
from .calling.layout import Layout
from .calling.reading import Returns, ScoresFor


class Request(NamedTuple):
    source: Source
    constants: dict[str, Any]
    game: Game
    weights: Floats
    run_as: str
    # What is None is for arena to find out.
    layout: Layout
    arguments: tuple[Any, ...] | None
    sides: tuple[Any, Any] | None
    scores_for: ScoresFor | None
    returns: Returns | None

    @property
    def label(self) -> str:
        """Such as mine.py:score."""
        return ":".join(filter(None, (self.source.label, self.source.name)))

    @property
    def is_all_stated(self) -> bool:
        """The user has said so much that a score which never changes must be meant."""
        return bool(self.scores_for or self.arguments or self.layout.model_fields_set)

    def identity(self) -> dict[str, Any]:
        """Give what stands for it in a key, beside the contents of its files."""
        source = self.source
        return {"pickled": source.fingerprint} if source.pickled else {"function": source.name}

    def key_as_written(self) -> object:
        """Give all that decides its scores, but for its data, constants and the weights' values."""
        code = self.identity(), list(map(file_digest, self.source.files()))
        how = self.layout, self.arguments, self.sides, self.scores_for, self.returns
        return code, self.game.name, self.game.version, bool(self.weights.size), how
