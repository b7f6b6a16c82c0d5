"""At a terminal: typing, the window's size and job control."""
import os

from harness import AWAIT_GO, Terminal, go, scenario, script, until


@scenario("24 80\r\n\033[31mred\r\nerr\r\nagain\r\n")
def bytes_shown(way):
    script("test -t 0 -a -t 1 -a -t 2 && stty size <&1; printf '\\033[31mred\\n'; echo err >&2; echo again >/dev/stderr")
    return Terminal(way).answer("$W sh s")


@scenario(("first\r\necho $((6 * 7))\r\ngot first\r\n", "42\r\n"))
def typing_ahead(way):
    """The command reads one line, and the next is left for the shell."""
    script("echo up; sleep 0.3; read line; sleep 0.1; echo got $line")
    terminal = Terminal(way)
    terminal.enter("$W sh s")
    terminal.see("up\r\n")
    terminal.type("first\necho $((6 * 7))\n")
    return terminal.see("READY>"), terminal.see("READY>")


@scenario(("^Cgot\r\n", (0, True)))
def ctrl_c_once(way):
    script("trap 'echo got; touch go' INT; echo up; until [ -e go ]; do :; done; sleep 0.2")
    terminal = Terminal(way)
    terminal.enter("$W sh s")
    terminal.see("up\r\n")
    terminal.type("\x03")
    until(lambda: os.path.exists("go"))
    shown = terminal.see("READY>")
    terminal.type("\n")
    return "^C" + shown.replace("^C", ""), terminal.outcome()


@scenario((130, True))
def ctrl_c_ends_a_loop(way):
    script("for n in 1 2; do $W sh -c 'echo up; exec sleep 100'; done")
    terminal = Terminal(way)
    terminal.enter("bash s")
    terminal.see("up")
    terminal.type("\x03")
    return terminal.outcome()


@scenario((0, True))
def window_size(way):
    script("import os, signal, time\n"
           "signal.signal(signal.SIGWINCH, lambda *_: os.get_terminal_size(1) == (100, 30) and os._exit(0))\n"
           "print('up'); time.sleep(100)")
    terminal = Terminal(way)
    terminal.enter("$W python3 s")
    terminal.see("up")
    terminal.resize(30, 100)
    return terminal.outcome()


@scenario(((148, True), (5, True)))
def ctrl_z_bg_fg(way):
    script("echo up; until [ -e go ]; do :; done; echo behind; read line; echo got $line; exit 5")
    terminal = Terminal(way)
    terminal.enter("$W sh s")
    terminal.see("up")
    terminal.type("\x1a")
    stopped = terminal.outcome()
    terminal.answer("bg")
    go()
    terminal.see("behind\r\n")
    terminal.await_stopped_job()
    terminal.enter("fg")
    terminal.type("word\n")
    terminal.see("got word")
    return stopped, terminal.outcome()


@scenario((0, True))
def writing_from_the_background(way):
    terminal = Terminal(way)
    terminal.answer("stty tostop")
    terminal.answer("$W sh -c 'echo $((6 * 7))' &")
    terminal.await_stopped_job()
    terminal.enter("fg && stty -tostop")
    terminal.see("42")
    return terminal.outcome()


@scenario("late")
def child_outlives_the_command(way):
    script(f"({AWAIT_GO}; echo late) &")
    terminal = Terminal(way)
    terminal.answer("$W sh s")
    go()
    return terminal.see("\r\n")
