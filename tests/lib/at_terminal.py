"""Runs a command on a terminal of 80 columns, answers any question with LINE, and prints what it showed.

    at_terminal.py LINE COMMAND...
"""
import contextlib
import fcntl
import os
import pty
import struct
import sys
import termios

pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    os.execvp(sys.argv[2], sys.argv[2:])
shown = b""
# Linux can report the hangup just before the last output arrives, so only a second report ends the reading.
for _ in range(2):
    with contextlib.suppress(OSError):
        while chunk := os.read(terminal, 4096):
            shown += chunk
            if shown.endswith(b"[y/N] "):
                os.write(terminal, sys.argv[1].encode() + b"\n")
os.waitpid(pid, 0)
print(shown.decode().replace("\r\n", "\n"))
