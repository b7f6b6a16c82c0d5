"""Files, devices and closed descriptors."""
from signal import SIGKILL, SIGUSR1
from subprocess import DEVNULL

from harness import finish, in_shell, scenario, script, sh


@scenario([0, 1, 255, 126, 127, -SIGUSR1, -SIGKILL])
def statuses(way):
    commands = [["true"], ["false"], sh("exit 255"), ["/dev/null"], ["no-such-program"]]
    return [finish(way + words)[0] for words in commands + [sh("kill -USR1 $$"), sh("kill -KILL $$")]]


@scenario((1, True))
def full_disk(way):
    with open("/dev/full", "w") as full:
        status, _, err = finish(way + ["/bin/echo", "result"], stdout=full)
    return status, b"No space" in err


@scenario((0, b"before HEAD body after", b""))
def seekable_file(way):
    code = "import os; os.write(1, b\"____ body\"); os.pwrite(1, b\"HEAD\", os.lseek(1, 0, 1) - 9)"
    return in_shell(way, f"{{ printf 'before '; \"$@\" python3 -c '{code}'; printf ' after'; }} >f; cat f")


@scenario((0, b"old\na\nb\nc\n", b""))
def appended_file(way):
    return in_shell(way, "echo old >f; \"$@\" sh -c 'echo a; echo b >>f; echo c >&2' >>f 2>>f; cat f")


@scenario((0, b"one\nrest: two\n", b""))
def unread_input_stays(way):
    return in_shell(way, "printf 'one\\ntwo\\n' >f; { \"$@\" head -n 1; echo rest: $(cat); } <f")


@scenario((0, None, None))
def null_device(way):
    script = "head -c 3000000 /dev/zero && echo x >/dev/stderr && ! test -t 1"
    return finish(way + sh(script), stdout=DEVNULL, stderr=DEVNULL)


@scenario((0, b"1 2 |0 2 |0 1 ||0 1 2 7 |", b""))
def closed_descriptors(way):
    script = "for n in 0 1 2 3 4 5 6 7 8 9 10 11 12; do [ -e /proc/$$/fd/$n ] && open=\"$open$n \"; done; "
    with open("list", "w") as file:
        file.write(script + "printf '%s|' \"$open\" >>seen")
    return in_shell(way, '''set -- "$@" bash -c "$(<list)"
        "$@" <&-; "$@" >&-; "$@" 2>&-; "$@" <&- >&- 2>&-; "$@" 7</dev/null; cat seen''')


@scenario(1)
def output_open_for_reading(way):
    with open("/dev/null") as null:
        return finish(way + ["/bin/echo"], stdout=null)[0]
