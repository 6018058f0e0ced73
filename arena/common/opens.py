"""Hearing from Linux of every file that a program opens, in whatever language it is written.

A seccomp filter holds up each such system call until the guard has written its path to a log.
The guard imports this by itself, for every start of a program, so it imports little.
"""

import contextlib
import ctypes
import os
import struct
import sys

UNSEEN = b"?"
"""In place of a record: the program may have opened a file that the log lacks."""
NO_FILE = b"none"  # as a stamp
RUN = 1 << 30  # as flags: the file is a program that is started

_OLDEST_LINUX = (5, 5)
_LONGEST_PATH = 4096
_WORKING_FOLDER = -100  # AT_FDCWD


class _Call:
    """Which arguments of a system call say what it opens."""

    def __init__(
        self,
        path: int,
        folder: int | None = None,
        flags: int | None = None,
        usual_flags: int = os.O_RDONLY,
    ) -> None:
        self.path, self.flags = path, flags
        self.folder = folder  # a descriptor, from which a relative path starts
        self.usual_flags = usual_flags  # if no argument has any


_OPEN, _OPEN_AT, _RUN = _Call(0, flags=1), _Call(1, 0, flags=2), _Call(0, usual_flags=RUN)
_OPEN_AT_2 = _Call(1, 0, usual_flags=os.O_RDWR)  # its flags are elsewhere; a change will show
_WRITE, _RENAME = _Call(0, usual_flags=os.O_WRONLY), _Call(1, usual_flags=os.O_WRONLY)
_RENAME_AT, _REMOVE_AT = _Call(3, 2, usual_flags=os.O_WRONLY), _Call(1, 0, usual_flags=os.O_WRONLY)
_ARCHITECTURES = (0xC000003E, 0x40000003, 0xC00000B7)  # x86-64, x86 and Arm 64
_NUMBERS: dict[str, tuple[_Call, int, int, int]] = {  # on each of those, or 0
    "open": (_OPEN, 2, 5, 0),
    "openat": (_OPEN_AT, 257, 295, 56),
    "openat2": (_OPEN_AT_2, 437, 437, 437),
    "creat": (_WRITE, 85, 8, 0),
    "execve": (_RUN, 59, 11, 221),
    "rename": (_RENAME, 82, 38, 0),
    "renameat": (_RENAME_AT, 264, 302, 38),
    "renameat2": (_RENAME_AT, 316, 353, 276),
    "unlink": (_WRITE, 87, 10, 0),
    "unlinkat": (_REMOVE_AT, 263, 301, 35),
}
_CALLS = {
    architecture: {number: call for call, *each in _NUMBERS.values() if (number := each[place])}
    for place, architecture in enumerate(_ARCHITECTURES)
}
_SECCOMP = {"x86_64": 317, "aarch64": 277}  # its own number

# From linux/seccomp.h, linux/filter.h and linux/prctl.h.
_NO_NEW_PRIVILEGES, _SET_FILTER, _WITH_LISTENER, _AT_FULL_SPEED = 38, 1, 8, 4
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER_AT, _ARCHITECTURE_AT = 0, 4
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_SET_FLAGS, _WAKE_ON_THIS_CORE = 0x40082104, 1
_STEP = struct.Struct("HBBI")  # operation, steps to skip if true and if false, operand
_NOTICE = struct.Struct("QIIiIQ6Q")  # id, thread, flags, number, architecture, address, arguments
_ANSWER = struct.Struct("QqiI")  # id, value, error, flags


def filter_this_thread() -> int | None:
    """Give a descriptor that hears this thread and what it starts, if Linux allows that."""
    if sys.platform != "linux" or os.uname().machine not in _SECCOMP:
        return None
    release = os.uname().release.replace("-", ".").split(".")
    if tuple(map(int, release[:2])) < _OLDEST_LINUX:
        return None
    steps = _filter()
    code = ctypes.create_string_buffer(b"".join(steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    libc = ctypes.CDLL(None)
    libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    how = _WITH_LISTENER | _AT_FULL_SPEED
    listener = int(libc.syscall(_SECCOMP[os.uname().machine], _SET_FILTER, how, program))
    return listener if listener >= 0 else None


def _filter() -> list[bytes]:
    steps = []
    for architecture, calls in _CALLS.items():
        own = [_STEP.pack(_LOAD, 0, 0, _NUMBER_AT)]
        for number in calls:
            own += [_STEP.pack(_JUMP_IF_EQUAL, 0, 1, number), _STEP.pack(_RETURN, 0, 0, _NOTIFY)]
        steps.append(_STEP.pack(_LOAD, 0, 0, _ARCHITECTURE_AT))
        steps += [_STEP.pack(_JUMP_IF_EQUAL, 0, len(own), architecture), *own]
    return [*steps, _STEP.pack(_RETURN, 0, 0, _ALLOW)]


def serve(listener: int, log: int) -> None:
    """Log each new file for ever, as `FLAGS STAMP FOLDER\\nPATH` and a zero byte."""
    if sys.platform != "linux":
        return
    from fcntl import ioctl

    with contextlib.suppress(OSError):  # from Linux 6.6 on; it is only quicker
        ioctl(listener, _SET_FLAGS, _WAKE_ON_THIS_CORE)
    logged: set[tuple[int, bytes, bytes]] = set()
    while True:
        with contextlib.suppress(OSError):  # a signal has called the system call off
            ioctl(listener, _RECEIVE, notice := bytearray(_NOTICE.size))
            name, thread, _, number, architecture, _, *arguments = _NOTICE.unpack(notice)
            try:
                opened = _opened(thread, _CALLS[architecture][number], arguments)
                if opened not in logged:
                    logged.add(opened)
                    os.write(log, _record(*opened))
            except PermissionError:
                os.write(log, UNSEEN + b"\0")
            finally:
                ioctl(listener, _SEND, _ANSWER.pack(name, 0, 0, _CONTINUE))


def _opened(thread: int, call: _Call, arguments: list[int]) -> tuple[int, bytes, bytes]:
    """Give the flags, the folder from which the path starts if it is relative, and the path."""
    memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    try:
        address = min(arguments[call.path], sys.maxsize - _LONGEST_PATH)
        path = os.pread(memory, _LONGEST_PATH, address).partition(b"\0")[0]
    finally:
        os.close(memory)
    flags = call.usual_flags if call.flags is None else ctypes.c_int(arguments[call.flags]).value
    if path.startswith(b"/"):
        return flags, b"", path
    start = _WORKING_FOLDER if call.folder is None else ctypes.c_int(arguments[call.folder]).value
    link = "cwd" if start == _WORKING_FOLDER else f"fd/{start}"
    return flags, os.readlink(f"/proc/{thread}/{link}".encode()), path  # noqa: PTH115


def _record(flags: int, folder: bytes, path: bytes) -> bytes:
    may_write = flags & (os.O_RDWR | os.O_CREAT)
    before = stamp(os.path.join(folder, path)) if may_write else b"-"  # noqa: PTH118
    return b"%d %s %s\n%s\0" % (flags, before, folder, path)


def stamp(file: bytes) -> bytes:
    """It changes when the file is written."""
    try:
        status = os.stat(file)  # noqa: PTH116 - pathlib would slow the guard's start
    except OSError:
        return NO_FILE
    return b"%d:%d" % (status.st_mtime_ns, status.st_size)
