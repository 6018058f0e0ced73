"""Tracing a whole call, whatever state its function keeps between calls."""

import contextlib
import gc
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from arena.usercode.definitions import Definitions

from .choices import choose, negation
from .formulas import facts_of
from .interpreter import ModelOf, Tracer
from .memory import Memory
from .paths import Dead
from .scalars import apply
from .symbols import ABSENT, Maybe, Symbol, Unknown, Untraceable, has_gaps, is_plain, parts_of
from .tables import key_of

_DEEPEST_RECURSION = 50_000

Change = tuple[Any, list[Any] | None]
MakeArguments = Callable[[Tracer], Any]  # what this changes, it sets anew for every call


def scores_of(
    function: Callable[..., Any],
    cases: Sequence[MakeArguments],
    definitions: Definitions,
    model_of: ModelOf,
) -> list[Any]:
    """Trace a call for each case. Each score is NaN where its call raises.

    What one call leaves behind, the next finds. So if any leaves a change, they are all traced
    again with an `Unknown` in its place, which must not reach a score.
    """
    tracer, left_behind, scores = Tracer(definitions, model_of), [], []
    for case in cases:
        with _undone(tracer := Tracer(definitions, model_of, tracer)):
            score, changes = _score(tracer, function, case)
            scores.append(score)
            left_behind += changes
    for place, case in enumerate(cases if left_behind else ()):
        with _undone(tracer := Tracer(definitions, model_of, tracer)):
            for box, keys in left_behind:
                _forget(tracer, box, keys)
            scores[place], _ = _score(tracer, function, case)
    return scores


@contextlib.contextmanager
def room_to_recurse() -> Iterator[None]:
    """Meanwhile nothing is collected either, since a trace keeps nearly all that it makes."""
    limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    gc.disable()
    sys.setrecursionlimit(max(limit, _DEEPEST_RECURSION))
    try:
        with np.errstate(all="raise", under="ignore"):
            yield
    except RecursionError:
        raise Untraceable("it takes too many steps") from None
    finally:
        sys.setrecursionlimit(limit)
        if was_collecting:
            gc.enable()


@contextlib.contextmanager
def _undone(memory: Memory) -> Iterator[None]:
    try:
        yield
    finally:
        memory.undo_everything()


def _score(tracer: Tracer, function: Any, make: MakeArguments) -> tuple[Any, list[Change]]:
    """Give a call's score, and what its function has changed that its arguments do not set."""
    tracer.handlers = [region := tracer.region()]
    scores, set_anew = [], dict[int, Any]()

    def run() -> None:
        arguments = make(tracer)
        set_anew.update((id(box), keys) for box, keys in _changes(tracer))
        scores.append(_as_a_number(tracer, tracer.call(function, *arguments)))

    with contextlib.suppress(Dead):
        tracer.run(region, run)
    if not scores:
        raise Untraceable("it raises in every position")
    changes = []
    for box, keys in _changes(tracer):
        own = keys and [key for key in keys if key not in (set_anew.get(id(box)) or ())]
        changes += [] if own == [] else [(box, own)]
    return choose(negation(region.left), scores[0], math.nan), changes


def _as_a_number(tracer: Tracer, value: Any) -> Any:
    def convert(option: Any) -> Any:
        if type(option) is Unknown:
            raise option.error
        if facts_of(option):
            return option
        if isinstance(option, np.ndarray) and option.size == 1:
            return convert(tracer.objects(option).item())
        if tracer.is_symbolic(option) and not isinstance(option, Symbol):
            tracer.fail(None)
        return apply(tracer, _as_a_score, option)

    return tracer.split_choices(value, convert)


def _as_a_score(value: Any) -> float:
    return math.nan if isinstance(value, str | bytes) else float(value)


def _changes(memory: Memory) -> Iterator[Change]:
    """Give each box that differs from before the call, with its keys that do; or None for all."""
    for box, before in memory.outside_changes():
        if isinstance(box, set):
            keys: Any = [parts_of(item)[1] for item in box ^ before]
        elif isinstance(box, dict):
            now = dict(box)
            keys = [k for k in before | now if _differ(before.get(k, ABSENT), now.get(k, ABSENT))]
        elif len(box) == len(before) and not has_gaps(box):
            keys = [place for place in range(len(box)) if _differ(before[place], box[place])]
        else:
            keys = None
        if keys != []:
            yield box, keys


def _differ(a: Any, b: Any) -> bool:
    return a is not b and not (is_plain(a) and is_plain(b) and key_of(a) == key_of(b))


def _forget(memory: Memory, box: Any, keys: list[Any] | None) -> None:
    unknown = Unknown(Untraceable("its score depends on what an earlier call has left behind"))
    if keys is None:
        memory.replace(box, [Maybe(unknown, unknown)])
        return
    memory.touch(box)
    for key in keys:
        if isinstance(box, set):
            box.discard(key)
            box.add(Maybe(unknown, key))
        elif isinstance(box, dict) and type(dict.get(box, key, ABSENT)) is Maybe:
            box[key] = Maybe(unknown, unknown)
        elif isinstance(box, dict) or key < len(box):
            box[key] = unknown
