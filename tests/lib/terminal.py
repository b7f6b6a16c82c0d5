"""Types the lines of standard input into an interactive shell on a terminal, each at its own
prompt, and prints what the terminal showed. The rc file must make the Nth prompt "READYN>".

    terminal.py SHELL [ARGUMENT...]

A line "#children" prints a number that grows whenever the shell has waited for a process.
A line "#outside COMMAND" runs that from elsewhere, and "TEXT#tab" completes before it enters.
"""
import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios

pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[1], sys.argv[1:])
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, 2000, 0, 0))
prompts = 0


def read_until_prompt():
    """Shells redraw their prompt at will, so each one has a number."""
    global prompts
    prompts += 1
    shown = b""
    while f"READY{prompts}>".encode() not in shown:
        if not select.select([terminal], [], [], 120)[0]:
            sys.exit(f"no prompt after: {shown!r}")
        try:
            shown += os.read(terminal, 65536)
        except OSError:
            sys.exit(f"the shell ended after: {shown!r}")
    print(shown.decode(errors="replace").replace("\r", ""))


read_until_prompt()
for line in sys.stdin.read().splitlines():
    if line == "#children":
        with open(f"/proc/{pid}/stat") as stat:
            print("children", stat.read().rsplit(")", 1)[1].split()[8])
    elif line.startswith("#outside "):
        subprocess.run(line.split(" ", 1)[1], shell=True, check=True)
    else:
        os.write(terminal, line.replace("#tab", "\t").encode() + b"\n")
        read_until_prompt()
os.kill(pid, 9)
os.waitpid(pid, 0)
