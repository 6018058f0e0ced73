"""What an agent's options say of its heuristic."""

import hashlib
import json
from typing import Any, NamedTuple

from arena.games import Game
from arena.usercode.files import file_digest
from arena.usercode.source import Source

from ..heuristics.registry import Floats
from .layout import Layout


class Request(NamedTuple):
    source: Source
    constants: dict[str, Any]
    game: Game
    weights: Floats
    layout: Layout
    run_as: str

    @property
    def label(self) -> str:
        """Such as mine.py:score."""
        return ":".join(filter(None, (self.source.label, self.source.name)))

    @property
    def constants_json(self) -> str:
        return json.dumps(self.constants)

    def identity(self) -> dict[str, Any]:
        """Give what stands for it in a key, beside the contents of its files."""
        source = self.source
        return {"pickled": source.fingerprint} if source.pickled else {"function": source.name}

    def digest(self) -> str:
        """Hash the code alone, whatever its constants are."""
        parts = (self.identity(), list(map(file_digest, self.source.files())))
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def tables_name(self) -> str:
        """Name its tables. Those that were once wrong are dropped for every weight and constant."""
        return f"{self.digest()}-{self.game.shape[0]}x{self.game.shape[1]}"
