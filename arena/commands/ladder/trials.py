"""Games of an agent against itself. They show whether it is broken, and which files it reads."""

from time import monotonic

from arena.common.errors import InputError
from arena.model.experiment import AgentSpec, Experiment
from arena.model.records import faults_in
from arena.model.store import Store
from arena.running.checks import check_agents, needs_loading
from arena.running.session import Session

from .copies import Copies

_GAMES_TO_FINISH_ONE = 4
_REPEATS = 2  # further games that must come out alike, to show that chance has no part
_SECONDS_TO_EXPLORE = 1.0


class Trials:
    def __init__(self, ladder: Experiment, session: Session, store: Store, copies: Copies) -> None:
        self._ladder, self._session, self._store, self._copies = ladder, session, store, copies

    def original(self, spec: AgentSpec) -> AgentSpec:
        """Give an agent with all that was seen of it, or raise `InputError` if it is broken."""
        if not needs_loading(spec):
            return check_agents(self._trial(spec)).agents[0]
        return self._finishing(self._session.check(self._trial(spec), to_try=[spec]).agents[0])

    def copy(self, spec: AgentSpec) -> None:
        """Raise `InputError` if a copy is broken, or calls its heuristic in another way."""
        checked = self._session.loaded(self._trial(spec)).agents[0].checked
        if checked.status != "ok":
            raise InputError(checked.notes[0])
        before, now = spec.checked.heuristic_use, checked.heuristic_use
        if before and now and before.call != now.call:
            raise InputError(f"it is called as {now.call}, not as {before.call}")
        self._finishing(spec)

    def first_game(self, spec: AgentSpec) -> str:
        return str(self._store.games(self._trial(spec))["moves"].iloc[0])

    def always_differ(self, *specs: AgentSpec) -> bool:
        """Say whether each of these plays a first game of its own, and does so every time."""
        games = [self.first_game(spec) for spec in specs]
        if len(set(games)) == 1:
            return False
        for spec, game in [*zip(specs, games, strict=True)] * _REPEATS:
            self._store.forget(spec.key)
            if self.first_game(self._played(spec, 1)) != game:
                return False
        return True

    def explore(self, spec: AgentSpec) -> None:
        """Play for a moment, for the files that it reads only now and then."""
        games, deadline = 2, monotonic() + _SECONDS_TO_EXPLORE
        seconds = self._store.games(self._trial(spec))[["first_seconds", "second_seconds"]].sum()
        while monotonic() + games * seconds.sum() < deadline and games < len(self._ladder.seeds):
            self._played(spec, games := 2 * games)

    def _finishing(self, spec: AgentSpec) -> AgentSpec:
        for games in range(1, _GAMES_TO_FINISH_ONE + 1):
            spec = self._played(spec, games)
            played = self._store.games(self._trial(spec, games))
            if (played["ending"] == "normal").any():
                return spec
        fault = faults_in(played["fault_log"].iloc[0])[-1]
        raise InputError(
            f"{spec.name} finished none of {_GAMES_TO_FINISH_ONE} games against itself. Its first "
            f"fault, at ply {fault['ply']}: {fault['detail']}"
        )

    def _played(self, spec: AgentSpec, games: int) -> AgentSpec:
        return self._copies.play(self._session, self._trial(spec, games)).agents[0]

    def _trial(self, spec: AgentSpec, games: int = 1) -> Experiment:
        ladder, twin = self._ladder, spec.model_copy(update={"name": f"{spec.name} (2)"})
        first = {"seeds": ladder.seeds[:games], "openings": ladder.openings[:games]}
        return ladder.stage([spec], [twin], **first)
