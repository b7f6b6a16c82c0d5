#!/usr/bin/env python3
"""Prints each spelling of each option that takes a value, from 'nvcc --help' on standard input."""
import re
import sys

# As in:   --output-file <file>     (-o)
for long, short in re.findall(r"^(--[\w-]+) +(?:<|\{|\[)[^\n]*?\((-[\w-]+)\) *$", sys.stdin.read(), re.M):
    print(long, short, sep="\n")
