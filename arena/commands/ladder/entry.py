"""Putting admitted agents on a ladder. Only the holder of its lock may."""

import itertools
import logging
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import listing, size_text
from arena.config.ladder import refuse_another_ladder
from arena.config.versions import ladder_in
from arena.model.experiment import DEFAULT_ELO, Experiment, digest
from arena.model.kept import KeptFiles, keep_rules, with_its_rules
from arena.model.store import Store
from arena.report.ladder.changes import file_names
from arena.running.session import RunOptions
from arena.stats.ladder.placing import first_seed

from .sameness import Entrant, entrants_of, refuse_a_clash, same_as

log = logging.getLogger(__name__)

MAX_VERSIONS = 1000
_MOST_NAMED = 8
_OF_NO_FAMILY: dict[str, object] = {
    "family_parts": None,
    "swept": {},
    "named_values": {},
    "is_submission": False,
}


def refuse_too_many(versions: int) -> None:
    if versions > MAX_VERSIONS:
        raise InputError(f"that makes {versions:,} versions; a ladder holds {MAX_VERSIONS:,}")


class Entry:
    """New versions, which `commit` saves: their files first, and then all else at once."""

    def __init__(self, folder: Path, scratch: Path, wanted: Experiment) -> None:
        """Read the ladder again, as another command may have changed it meanwhile."""
        self._folder, self._scratch = folder, scratch
        if stored := ladder_in(folder):
            refuse_another_ladder(stored, folder, wanted)
        self.ladder, self._is_new = stored or wanted, not stored
        self._known = entrants_of(self.ladder)
        self._old_count = len(self._known)
        self._seen: list[str] = []

    def add(self, entrant: Entrant, elo: float | None) -> str:
        """Add a version unless the ladder has it already, and give its name there."""
        same = next((old for old in self._known if old == entrant), None)
        if old := same or same_as(entrant.spec, entrant.digests, self._known):
            self._seen.append(old.spec.name)
            return old.spec.name
        refuse_a_clash(entrant, self._known)
        refuse_too_many(len(self._known) + 1)
        taken = {str(old.name).casefold() for old in self._known}
        numbered = (f"v{number}" for number in itertools.count(len(taken) + 1))
        name = entrant.name or next(each for each in numbered if each not in taken)
        own = {"name": name, "family": name, "key": digest(entrant.spec.key, name)}
        placing = {"elo": elo or DEFAULT_ELO, "first_seed": first_seed(len(self._known))}
        version = entrant.version.model_copy(update=placing)
        self._known.append(
            Entrant(entrant.spec.model_copy(update=_OF_NO_FAMILY | own), version, name)
        )
        return name

    @property
    def has_added(self) -> bool:
        return len(self._known) > self._old_count

    def commit(self, store: Store, within: float | None, options: RunOptions) -> None:
        if not self._known:
            raise InputError("no agent could be added, so there is no ladder yet")
        if self._is_new:
            self._keep_rules()
        for _, version, _ in self._known[self._old_count :]:
            digests = [version.beside, *(file.digest for file in version.files.values())]
            KeptFiles(self._folder).take_from(KeptFiles(self._scratch), filter(None, digests))
        ladder = self.ladder.with_rungs((spec, version) for spec, version, _ in self._known)
        asked = options.provenance | {"within": within or ladder.within}
        store.set_experiment(ladder.model_copy(update=asked))
        self._announce()

    def _keep_rules(self) -> None:
        keep_rules(self.ladder, self._folder)
        kept = with_its_rules(self.ladder, self._folder)
        game = kept.find_game()
        if (game.version, game.files.keys()) != (kept.game_version, kept.game_files.keys()):
            raise InputError(
                f"the rules of {game.name} cannot be kept: their copy does not read the same "
                "files. Have them find their data from their own folder"
            )

    def _announce(self) -> None:
        if self._seen:
            log.info("Already on the ladder: %s", listing(self._seen, _MOST_NAMED))
        had: set[str] = set()
        for place, (spec, version, name) in enumerate(self._known):
            sizes = {file.digest: file.size for file in version.files.values()}
            new = sum(size for content, size in sizes.items() if content not in had)
            had.update(sizes)
            if place < self._old_count:
                continue
            files = listing(list(file_names(spec, version)), _MOST_NAMED)
            share = f", of which {size_text(new)} new" if new < version.size else ""
            kept = f"kept {files} ({size_text(version.size)}{share})"
            log.info("Added %s: %s", name, kept if files else "it needs no file")
            if installed := list(version.installed):
                log.info("It uses the installed %s, and plays while that stays", listing(installed))
