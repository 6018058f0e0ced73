import inspect
import types

import numba
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numba.core.ccallback import CFunc  # noqa: TID251

import arena.native.compiler  # noqa: F401  (teaches Numba the portable functions)
from arena.common.errors import warn_once
from arena.native import bits, jit, moveset, rng
from arena.native.fingerprint import fingerprint
from arena.running.workers.pool import LocalPool

words = st.integers(-(2**63), 2**63 - 1)


def every_operation(a, b, places):
    return (
        bits.add(a, b),
        bits.multiply(a, b),
        bits.shift_left(a, places),
        bits.shift_right(a, places),
        bits.popcount(a),
        bits.lowest_bit(a | 1 << 40),
        bits.highest_bit(a | 1),
        rng.draw(a, places),
        rng.below(a, 81),
    )


compiled = numba.njit(every_operation)


@given(words, words, st.integers(0, 63))
@example(-(2**63), -1, 0)
def test_words_behave_alike_in_python_and_compiled(a, b, places):
    assert compiled(a, b, places) == every_operation(a, b, places)


def test_the_generator_is_splitmix64():
    # Its published first outputs for the seed 0.
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [rng.draw(0, index) % 2**64 for index in range(3)] == expected


@given(st.sets(st.integers(0, 127), min_size=1))
@example({0, 1, 2})
@example(set(range(64)))
def test_a_move_set_is_a_set(members):
    whole = sum(1 << move for move in members)
    moves = (bits.word(whole), bits.word(whole >> 64))
    assert [moveset.nth(moves, index) for index in range(moveset.size(moves))] == sorted(members)
    fewer = moveset.without(moves, max(members))
    assert {move for move in range(128) if moveset.contains(fewer, move)} == members - {
        max(members)
    }


def test_a_damaged_cache_entry_is_compiled_again(command, tmp_path):
    env = {"ARENA_CACHE_DIR": str(tmp_path / "cache")}
    assert command("perft", "tictactoe", 3, env=env).stdout == "504\n"
    (entry,) = tmp_path.glob("cache/*/*")
    whole = entry.read_bytes()
    code = whole.index(b"\x7fELF") + 64 if b"\x7fELF" in whole else len(whole) // 4
    entry.write_bytes(damaged := whole[:code] + bytes(200) + whole[code + 200 :])
    assert command("perft", "tictactoe", 3, env=env).stdout == "504\n"
    assert entry.read_bytes() != damaged


def double(number):
    return 2.0 * number


def saves_otherwise(cache, *arguments):
    pass


saves_otherwise.__signature__ = inspect.signature(lambda cache, signature, result, extra: None)


class TakesKeywords(CFunc):
    def __init__(self, function, signature, **keywords):
        super().__init__(function, signature, **keywords)


@pytest.mark.parametrize(
    ("part", "changed"),
    [
        ("caching.NullCache.save_overload", saves_otherwise),
        ("compiler.CompileResult._reduce", None),
        ("ccallback.CFunc", TakesKeywords),
    ],
)
def test_a_changed_numba_costs_only_the_cache(part, changed, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("ARENA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(f"numba.core.{part}", changed)
    warn_once.cache_clear()
    unseen = types.FunctionType(double.__code__, globals())  # a callback is compiled only once
    assert (jit.kernel(double)(4), jit.callback(unseen, 0.0).ctypes(5)) == (8, 10)
    assert len(caplog.messages) == 1
    assert caplog.messages[0].startswith("arena cannot keep compiled code with Numba")


def test_what_every_worker_warns_of_is_said_once(caplog):
    warn_once.cache_clear()
    with LocalPool(2) as pool:
        for task in [pool.submit(warn_once, f"slow {n // 4}") for n in range(8)]:
            task.result()
    assert sorted(caplog.messages) == ["slow 0", "slow 1"]


@pytest.mark.parametrize("kind", [slice, range])
def test_a_fingerprint_tells_spans_apart(kind):
    def reading(span):
        return lambda: span

    assert fingerprint(reading(kind(2, 5))) != fingerprint(reading(kind(3, 4)))
