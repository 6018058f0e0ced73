"""Whether a ladder has seen an agent: the same code, options, data and variables, in any folder."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.common.errors import InputError
from arena.common.text import listing
from arena.config.ladder import Candidate
from arena.model.experiment import AgentSpec, Experiment, Version
from arena.model.kept import changed_variable
from arena.usercode.files import changed_file, name_of


class Entrant(NamedTuple):
    """A version that is on a ladder, or is ready for it."""

    spec: AgentSpec
    version: Version
    name: str | None  # unless the ladder is still to number it

    @property
    def digests(self) -> dict[str, str]:
        return self.spec.versions | {path: f.digest for path, f in self.version.files.items()}


def entrants_of(ladder: Experiment) -> list[Entrant]:
    return [Entrant(spec, version, spec.name) for spec, version in ladder.rungs]


def same_as(
    spec: AgentSpec, digests: Mapping[str, str], known: Iterable[Entrant]
) -> Entrant | None:
    """Find the version that an agent is, given the digests of the files that it needs."""
    alike = (old for old in known if old.spec.base_key == spec.base_key)
    return next((old for old in alike if _agree(spec, digests, old.spec, old.digests)), None)


def known_untried(candidate: Candidate, known: Iterable[Entrant]) -> Entrant | None:
    """Know an agent without running it, unless it might now read a file that it did not.

    So a folder of checkpoints costs only its new ones, and a learner is not changed by a trial.
    """
    spec = candidate.spec
    for old in (old for old in known if old.spec.base_key == spec.base_key):
        is_a_match = (spec.swept or spec.is_submission) and old.name == candidate.name
        learnt = {path: old.digests[path] for path in old.spec.seen.own_data if path in old.digests}
        if (is_a_match or learnt) and _agree(spec, {}, old.spec, old.spec.versions | learnt):
            return old
    return None


def _agree(
    spec: AgentSpec, digests: Mapping[str, str], old: AgentSpec, old_digests: Mapping[str, str]
) -> bool:
    own, theirs = _data(spec, digests), _data(old, old_digests)
    # The version may have needed more files, in games that this agent has not played.
    unseen = {spec.path_of(name): content for name, content in theirs.items() if name not in own}
    return own.items() <= theirs.items() and not (changed_file(unseen) or changed_variable(old))


def refuse_a_clash(entrant: Entrant, known: Sequence[Entrant]) -> None:
    """Refuse a new version that has another's name, or that could never play another."""
    for old in known:
        if entrant.name and entrant.name.casefold() == (old.name or "").casefold():
            before = set(old.digests.values())
            changed = [
                Path(path).name for path, new in entrant.digests.items() if new not in before
            ]
            raise InputError(
                f"the ladder has another version called {old.name}, which differs in "
                f"{listing(changed) or 'its options'}. Give this one a name= of its own; in a "
                "glob's name, a * stands for the match"
            )
        if (variable := changed_variable(old.spec)) in entrant.spec.seen.variables_read:
            raise InputError(
                f"{entrant.spec.name} reads the variable {variable}, and {old.name} read another "
                "value of it, so they cannot play each other. Set it as it was, and give what "
                "differs between versions as an option"
            )


def _data(spec: AgentSpec, digests: Mapping[str, str]) -> dict[str, str]:
    """Give the digests of an agent's data files, by their names from its folder."""
    home = Path(spec.home or "")
    return {name_of(Path(path), home): d for path, d in digests.items() if path not in spec.files}
