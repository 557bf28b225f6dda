"""A program on a terminal of its own."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
from contextlib import contextmanager, suppress

ERASE_LINE = "\r\x1b[K"


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def read(self, until=None):
        """What is printed up to that text, or until the program ends."""
        printed = b""
        with suppress(OSError):  # The other end has closed.
            while until is None or until.encode() not in printed:
                assert select.select([self.descriptor], [], [], 60)[0], printed
                printed += os.read(self.descriptor, 65536)
        return printed.decode()


@contextmanager
def on_terminal(words, folder, columns=80):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = os.environ | {"TERM": "xterm", "HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(["setsid", "--ctty", *map(str, words)], cwd=folder, env=environment, **streams)
    os.close(theirs)
    try:
        yield Terminal(ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def progress_of(words, folder, columns=80):
    """The lines that were shown and then erased, which nothing that stays may interrupt."""
    with on_terminal(words, folder, columns) as terminal:
        *erased, _ = terminal.read().split(ERASE_LINE)
    assert erased
    assert all("\n" not in line and len(line) < columns and line[0] in "█░" for line in erased), erased
    return erased
