import os

import pytest

from arena_agents.outside import output


@pytest.mark.parametrize("reader", [output._chunk_reader, output._threaded_reader])
def test_lines_end_at_once_however_they_end(reader, monkeypatch):
    monkeypatch.setattr(output, "_chunk_reader", reader)
    reading, writing = os.pipe()
    lines = output.Lines(os.fdopen(reading, "rb"))

    def after(chunk):
        os.write(writing, chunk)
        return lines.read(10)

    assert lines.read(0) is None
    assert [after(b"a\nb"), after(b"c\r"), after(b"\nd\r\n\r\ne")] == [
        [b"a\n"],
        [b"bc\r"],
        [b"d\r\n", b"\r\n"],
    ]
    os.close(writing)
    assert (lines.read(10), lines.has_ended, lines.read(0)) == ([b"e"], True, None)
    lines.close()
