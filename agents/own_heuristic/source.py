"""Where a config says that a heuristic is: in a file, or given to `arena.run` as a function."""

import contextlib
import functools
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.common.text import split_reference
from arena.games import Game
from arena.usercode.files import file_digest, with_siblings

from ..outside import objects
from .constants import Constants
from .outline import parsed


class Source(NamedTuple):
    reference: str  # /path/mine.py:score, or the name of a function that is pickled
    pickled: str = ""
    imports: tuple[str, ...] = ()  # where the modules that the pickle needs are
    constants_json: str = "{}"

    @property
    def file(self) -> Path | None:
        return None if self.pickled else Path(split_reference(self.reference)[0])

    @property
    def name(self) -> str:
        return self.reference if self.pickled else str(split_reference(self.reference)[1])

    @property
    def label(self) -> str:
        return f"{self.file.name}:{self.name}" if self.file else self.name

    @property
    def constants(self) -> dict[str, Any]:
        return dict(json.loads(self.constants_json))

    @property
    def home(self) -> Path:
        return self.file.parent if self.file else Path.cwd()

    def files(self) -> list[Path]:
        return with_siblings(self.file) if self.file else objects.files_in(self.imports)

    def identity(self) -> dict[str, str]:
        """Beside the contents of its files."""
        if self.pickled:
            return {"pickled": objects.unpack(self.pickled)[0]}
        return {"function": self.name}

    def digest(self) -> str:
        """Of the code alone, whatever its constants are."""
        parts = (self.identity(), list(map(file_digest, self.files())))
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def tables_name(self, game: Game) -> str:
        """Tables that were once wrong are dropped for the function's every weight and constant."""
        return f"{self.digest()}-{game.shape[0]}x{game.shape[1]}"

    def written_constants(self) -> dict[str, Any]:
        """Those that the function uses, as its files give them."""
        with contextlib.suppress(InputError):  # loading the file will say what is wrong with it
            return self.constants_in_files().written() if self.file else {}
        return {}

    def constants_in_files(self) -> Constants:
        files = tuple(self.files())
        return _constants_in(files, self.name, tuple(map(file_digest, files)))


@functools.lru_cache(maxsize=16)
def _constants_in(files: tuple[Path, ...], name: str, digests: tuple[str, ...]) -> Constants:
    return Constants(list(map(parsed, files)), name)
