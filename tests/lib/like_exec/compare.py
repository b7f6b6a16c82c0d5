"""Puts one command in the same surroundings under 'cudaenv exec' and 'cudaenv run', and compares.

    python3 -B compare.py MODULE [SCENARIO...]

Each scenario gets the words that start a command, and returns what it saw. That must be the same for
both, and must be the value that the scenario declares, so that two failures cannot agree.
"""
import importlib
import os
import subprocess
import sys
import tempfile
from signal import SIGKILL

from harness import go, scenarios, started


def observe(function, way):
    home = os.getcwd()
    os.chdir(tempfile.mkdtemp(dir="."))
    try:
        return function(["cudaenv", way])
    except (TimeoutError, subprocess.TimeoutExpired) as error:
        return error
    finally:
        go()
        os.chdir(home)
        while started:
            process = started.pop()
            try:
                os.killpg(process.pid, SIGKILL)
            except ProcessLookupError:
                pass
            process.wait()


def main(module, *names):
    importlib.import_module(module)
    chosen = [(function, expected) for function, expected in scenarios if not names or function.__name__ in names]
    faults = [] if chosen else [f"no such scenario in {module}"]
    for function, expected in chosen:
        for way in ("exec", "run"):
            seen = observe(function, way)
            if seen != expected:
                faults.append(f"{function.__name__} under {way}: {seen!r:.1000}, not {expected!r}")
    sys.exit("\n".join(faults) or 0)


main(*sys.argv[1:])
