#!/usr/bin/env python3
"""Prints the GPU code in a file that nvcc made, such as "compute_60 sm_60 sm_89".

The tests' own reader, so that they do not judge cudaenv with cudaenv. The stand-in mirror has no
cuobjdump; tests/gpu/retarget.sh uses the real one.
Usage: gpu_images.py FILE
"""
import re
import struct
import sys

CONTAINER_MAGIC = struct.pack("<IH", 0xBA55ED50, 1)
PREFIX_OF_KIND = {1: "compute", 2: "sm"}


def images_in(data, container):
    header_size, size = struct.unpack_from("<HQ", data, container + 6)
    entry = container + header_size
    end = entry + size
    while entry < end:
        kind, _, entry_header_size, payload_size = struct.unpack_from("<HHIQ", data, entry)
        (target,) = struct.unpack_from("<I", data, entry + 28)
        yield PREFIX_OF_KIND.get(kind, "other"), target
        entry += entry_header_size + payload_size


with open(sys.argv[1], "rb") as file:
    content = file.read()
found = set()
for match in re.finditer(re.escape(CONTAINER_MAGIC), content):
    found.update(images_in(content, match.start()))
print(*(f"{prefix}_{target}" for prefix, target in sorted(found)))
