"""Chess engines, over the Universal Chess Interface."""

import contextlib
import dataclasses

from pydantic import Field

from arena.agent import WIN_SCORE, Analysis, Decision, Fault
from arena.agent.base import is_a_mate
from arena.agent.options import Count, Seconds
from arena.common.errors import InputError
from arena.common.text import find
from arena.games import Game, Position
from arena.games.clock import Reading, TimeControl

from .engine import Engine, EngineOptions, Settings
from .uci_output import Output, declared_options, settings_to_send

_USUAL_SECONDS = 0.1  # for an engine that is given no limit at all
_SHARE_OF_A_LIMIT = 0.9
_MARGIN_FOR_MOVETIME = 0.1  # an engine looks at its clock only now and then
# Engines round a limit up: some begin at depth 2 or 3, and count their nodes in batches.
_SPARE_PLIES, _SPARE_NODES = 2, 100_000
_DEEPEST_SEARCH = 63  # a greater depth stands for a book move, or for the end of the game
_TRIAL = "7k/5ppp/8/8/8/8/8/K2R4 b - - 0 30 h7h6"  # no move here is legal at the start


class UciOptions(EngineOptions):
    options: Settings = Field({}, description="For setoption, such as {Hash: 64, Skill Level: 3}")
    depth: Count | None = Field(None, description="Plies a move")
    nodes: Count | None = Field(None, description="Nodes a move")
    time: Seconds | None = Field(
        None, description=f"Seconds a move. Default, with no other limit: {_USUAL_SECONDS}"
    )


class Uci(Engine[UciOptions]):
    """A chess engine that speaks UCI, such as Stockfish."""

    options_model = UciOptions

    def __init__(self, game: Game, options: UciOptions) -> None:
        super().__init__(game, options)
        threads = self.settings.get(find("threads", self.settings) or "", "")
        self.traits = self.traits._replace(
            thinking_time=None if options.depth or options.nodes else options.time,
            reads_only_moves=True,
            threads=max(1, int(threads)) if threads.isdecimal() else 1,
        )
        limits = {"depth": options.depth, "nodes": options.nodes}
        self._go = "go" + "".join(f" {name} {value}" for name, value in limits.items() if value)
        if options.time:
            self.usual_clock, self.usual_margin = TimeControl(options.time), _MARGIN_FOR_MOVETIME

    @classmethod
    def _plays_only(cls, game: Game) -> str:
        return "" if game.is_chess else "chess"

    def try_opening(self, opening: Position) -> None:
        if opening.origin:
            cure = "use openings that are moves from the start"
            self._refuse_if_it_fails(Position.parse(self.game, _TRIAL), "a FEN", cure)

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        analysis, line = super().analyse(position, all_moves), []
        with contextlib.suppress(InputError):  # the rest of its line is not legal
            for move in self._output.line():
                position = position.play(move)
                line.append(str(position.moves[-1]))
        score, _, _ = self._output.search()
        analysis = dataclasses.replace(analysis, score=score, pv=line or None)
        if score is None or not is_a_mate(score):
            return analysis
        plies = int(WIN_SCORE - abs(score))
        return dataclasses.replace(analysis, result="win" if score > 0 else "loss", plies=plies)

    def _launch(self) -> None:
        self._output = Output()
        self._start_command(self._output)
        self._exchange("uci", b"uciok")
        declared = declared_options(self._output.declarations)
        if self.settings and not declared:
            self.user_code.notices = ("it lists no options, so yours are sent unchecked",)
        self._exchange("\n".join([*settings_to_send(self.settings, declared), "isready"]))

    def _enter_game(self) -> None:
        self._position, self._moves_written = "", 0  # the command, which grows move by move
        self._exchange("ucinewgame\nisready")

    def _exchange(self, lines: str, wanted: bytes = b"readyok") -> None:
        self.program.send(lines, self._seconds_to_get_ready)
        self._await_start(self._seconds_to_get_ready, wanted)

    def _ask(self, position: Position, seconds: float) -> str:
        history, go = position.history, self._go
        if not self._moves_written:
            start = f"fen {position.origin}" if position.origin else "startpos"
            self._position = f"position {start}{' moves' if history else ''}"
        for move in history[self._moves_written :]:
            self._position += f" {self.game.move_texts[move]}"
        self._moves_written = len(history)
        if go == "go" or self.game_clock or self.options.time:
            go += self._times(position)
        if self.options.time and not self.game_clock:
            seconds = min(seconds, self.options.time)
        self._output.forget_search()
        self.program.send(f"{self._position}\n{go}", seconds + 1)
        try:
            reply = self._await_move(seconds, b"bestmove")
        except Fault as fault:
            if fault.kind != "timeout":
                raise
            raise Fault("timeout", f"{fault.detail}, after `{go}`{self._output.doing()}") from None
        return reply.decode(errors="replace")

    def _times(self, position: Position) -> str:
        """Give the part of `go` that is about time."""
        own_time, limit = self.options.time, self.user_code.facts.time_limit
        own_time = own_time or (limit and _SHARE_OF_A_LIMIT * limit)
        movetime = f" movetime {max(1, round(1000 * (own_time or _USUAL_SECONDS)))}"
        if not (clock := self.read_clock(position)):
            return movetime
        # Some engines spend all of a movetime, so they get none that the clock could not pay for.
        is_capped = own_time and own_time < _SHARE_OF_A_LIMIT * clock.left
        return _clocks(clock, position.to_move) + (movetime if is_capped else "")

    def _decision(self, position: Position, answer: str) -> Decision:
        words, options = answer.split(), self.options
        move = self._legal(position, self.game.index_of(words[1]) if words[1:] else None, answer)
        score, depth, nodes = self._output.search()
        is_too_deep = options.depth and options.depth + _SPARE_PLIES < depth <= _DEEPEST_SEARCH
        if is_too_deep and not is_a_mate(score):
            raise Fault("timeout", f"it ignored `{self._go}`, and searched to depth {depth}")
        if options.nodes and nodes > 2 * options.nodes + _SPARE_NODES * self.traits.threads:
            raise Fault("timeout", f"it ignored `{self._go}`, and searched {nodes:,} nodes")
        return Decision(move, nodes, depth, False, score)


def _clocks(clock: Reading, seat: int) -> str:
    """Write all four times, even a zero, since some engines read them by their places."""
    (wtime, winc), (btime, binc) = clock.by_seat(seat)
    times = f" wtime {max(1, int(1000 * wtime))} btime {max(1, int(1000 * btime))}"
    to_go = f" movestogo {clock.moves_to_go}" if clock.moves_to_go else ""
    return f"{times} winc {round(1000 * winc)} binc {round(1000 * binc)}{to_go}"
