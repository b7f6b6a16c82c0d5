"""Signals, with no terminal."""
import os
import signal
import time
from signal import SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM, SIGTSTP, SIGUSR1
from subprocess import PIPE

from harness import PATIENCE, finish, go, python, read_to_end, scenario, sh, start, state, until

# Prints each signal that comes, and ends with 7 after SIGUSR2. Real-time signals queue, so a second
# one cannot hide behind the first.
LISTEN = python("""
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(os.getpid(), flush=True)
while (number := signal.sigwait(signal.valid_signals())) != signal.SIGUSR2: print(int(number), flush=True)
os._exit(7)""")
NUMBERS = [SIGHUP, SIGINT, signal.SIGQUIT, SIGUSR1, signal.SIGALRM, SIGTERM, signal.SIGXCPU, signal.SIGRTMIN]


def heard(words, send):
    process = start(words, stdout=PIPE, bufsize=0)
    process.stdout.readline()
    numbers = []
    for number in NUMBERS:
        send(process.pid, number)
        numbers.append(int(process.stdout.readline()))
    time.sleep(0.2)
    process.send_signal(signal.SIGUSR2)
    return numbers + read_to_end(process.stdout).split(), process.wait(PATIENCE)


@scenario((NUMBERS, 7))
def to_the_pid(way):
    return heard(way + LISTEN, os.kill)


@scenario((NUMBERS, 7))
def to_the_group(way):
    return heard(way + LISTEN, os.killpg)


@scenario((NUMBERS, 7))
def to_the_group_of_a_command_that_leads_one(way):
    return heard(way + python("import os, sys; os.setpgid(0, 0); os.execv(sys.argv[1], sys.argv[1:])") + LISTEN, os.killpg)


@scenario((0, b"got\n", b""))
def from_the_command_to_its_group(way):
    return finish(way + sh("trap 'echo got' USR1; kill -USR1 0; sleep 0.2"))


@scenario((0, b"SigBlk:\t0000000000000200\nSigIgn:\t0000000000010001\n", b""))
def inherited_dispositions(way):
    def prepare():
        for number in signal.valid_signals() - {SIGKILL, SIGSTOP}:
            signal.signal(number, signal.SIG_IGN if number in (SIGHUP, signal.SIGCHLD) else signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [SIGUSR1])

    status, out, err = finish(way + ["grep", "^Sig[BI]", "/proc/self/status"], preexec_fn=prepare)
    # glibc keeps signals 32 and 33 for itself, and lets nobody reset them.
    masks = (line.split() for line in out.splitlines())
    return status, b"".join(b"%s\t%016x\n" % (name, int(mask, 16) & 0x7FFFFFFF) for name, mask in masks), err


@scenario(b"")
def kill_leaves_nothing(way):
    process = start(way + LISTEN, stdout=PIPE, bufsize=0)
    process.stdout.readline()
    process.kill()
    return read_to_end(process.stdout)


def stop_and_continue(way, stop, resume):
    # No shell: one that waits in vfork() for a child that was stopped is never seen to stop itself.
    waiter = python("import os, time\nprint(os.getpid(), flush=True)\nwhile not os.path.exists('go'): time.sleep(0.02)\nprint('done')")
    process = start(way + waiter, stdout=PIPE, bufsize=0)
    command = int(process.stdout.readline())
    stop(process.pid, command)
    until(lambda: state(process.pid) == "T")
    stopped_by = os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1])
    resume(process.pid, command)
    go()
    return stopped_by, read_to_end(process.stdout), process.wait(PATIENCE)


@scenario((SIGTSTP, b"done\n", 0))
def stop_the_pid(way):
    return stop_and_continue(way, lambda pid, _: os.kill(pid, SIGTSTP), lambda pid, _: os.kill(pid, SIGCONT))


@scenario((SIGSTOP, b"done\n", 0))
def stop_the_command_itself(way):
    return stop_and_continue(way, lambda _, pid: os.kill(pid, SIGSTOP), lambda _, pid: os.kill(pid, SIGCONT))


@scenario((SIGSTOP, b"done\n", 0))
def stop_the_group(way):
    return stop_and_continue(way, lambda pid, _: os.killpg(pid, SIGSTOP), lambda pid, _: os.killpg(pid, SIGCONT))
