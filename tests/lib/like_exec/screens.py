"""Full-screen programs."""
import os
import sys
import termios
import time

from harness import Terminal, scenario, script

CURSES = """import curses
def main(screen):
    screen.addstr("waiting")
    return screen.getch()
exit(curses.wrapper(main))"""

POLLING_MORE = f"""#!{sys.executable}
import os, select, sys, termios, time, tty
modes = termios.tcgetattr(2)
tty.setcbreak(2)
print("waiting", flush=True)
if sys.argv[1] == "new":
    while 2 not in select.select([0, 2], [], [])[0]:
        pass
else:
    time.sleep(0.5)
    select.select([0], [], [])
key = os.read(2, 1)
termios.tcsetattr(2, termios.TCSANOW, modes)
exit(key[0])"""


def page(way, pager):
    script(f"seq -f line%g 200 >long; {pager}")
    terminal = Terminal(way)
    terminal.enter("$W sh s")
    terminal.see("line23")
    return terminal


def turn_and_quit(terminal):
    terminal.type(" ")
    terminal.see("line40")
    terminal.type("q")
    return terminal.outcome()


@scenario([(0, True)] * 4)
def pagers(way):
    return [turn_and_quit(page(way, pager)) for pager in ("less long", "cat long | less", "more long", "cat long | more")]


def give_key_to_more(way, version):
    with open("more", "w") as file:
        file.write(POLLING_MORE)
    os.chmod("more", 0o755)
    terminal = Terminal(way)
    terminal.enter(f"$W ./more {version}")
    terminal.see("waiting")
    terminal.type("k")
    return terminal.outcome()


@scenario((ord("k"), True))
def more_that_polls_stderr_beside_stdin(way):
    """As util-linux 2.42's does, whichever is installed here."""
    return give_key_to_more(way, "new")


@scenario((ord("k"), True))
def late_more_that_polls_stdin_and_reads_stderr(way):
    """As util-linux 2.38's does, with a key that is typed before it is ready."""
    return give_key_to_more(way, "old")


@scenario(((148, True), (0, True)))
def suspended_pager(way):
    terminal = page(way, "exec less long")
    terminal.see("long")
    terminal.type(" ")  # less loses a stop that comes before it waits for a key
    terminal.see("line40")
    time.sleep(0.3)
    terminal.type("\x1a")
    stopped = terminal.outcome()
    terminal.enter("fg")
    terminal.see("line40")
    terminal.type("q")
    return stopped, terminal.outcome()


@scenario((0, True))
def pager_as_a_job_of_the_command(way):
    return turn_and_quit(page(way, "set -m; less long"))


@scenario((ord("k"), True))
def curses_gets_a_key(way):
    script(CURSES)
    terminal = Terminal(way)
    terminal.enter("$W python3 s")
    terminal.see("waiting")
    terminal.type("k")
    return terminal.outcome()


@scenario((True, (ord("k"), True)))
def curses_in_the_background(way):
    script(CURSES)
    terminal = Terminal(way)
    terminal.answer("$W python3 s &")
    terminal.await_stopped_job()
    untouched = termios.tcgetattr(terminal.slave) == terminal.first_modes
    terminal.enter("fg")
    terminal.see("waiting")
    terminal.type("k")
    return untouched, terminal.outcome()


@scenario((3, True))
def shell_has_job_control(way):
    terminal = Terminal(way)
    terminal.enter("PS1=INNER: $W bash --norc")
    terminal.see("INNER:")
    terminal.type("[[ $- == *m* ]] && exit 3; exit 4\n")
    return terminal.outcome()
