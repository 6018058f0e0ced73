import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.common.text import abridged

LINES = [f'  File "module_{n}.py", line {n}, in function_{n}' for n in range(200)]


@pytest.mark.parametrize("message", ["oops", "word " * 2000])
def test_a_long_traceback_keeps_whole_lines_and_its_cause(message):
    first, *middle, last = abridged("\n".join([*LINES, f"ValueError: {message}"]), 1500).split("\n")
    assert first == LINES[0]
    assert set(middle) - set(LINES) == {"[...]"}
    assert last.startswith(f"ValueError: {message[:4]}")


@given(st.lists(st.sampled_from(["a", "b" * 90, " ", "\n"]), max_size=60), st.integers(100, 500))
def test_an_abridged_text_fits(pieces, longest):
    text = "".join(pieces)
    assert len(abridged(text, longest)) <= longest
    assert (abridged(text, longest) == text) == (len(text) <= longest)
