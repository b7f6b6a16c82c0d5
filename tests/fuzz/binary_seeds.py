"""Writes the smallest ELF file and ld.so.cache that reach every part of their readers.

    binary_seeds.py DIR
"""
import struct
import sys
from pathlib import Path


def elf():
    names = b"\0.nv_fatbin\0libcudart.so.12\0$ORIGIN\0main\0".ljust(48, b"\0")
    dynamic = struct.pack("<10Q", 5, 176, 1, 12, 14, 12, 29, 28, 0, 0)
    fatbin = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 48) + struct.pack("<HHIQIIHHIIIQ", 1, 1, 48, 0, 0, 0, 4, 8, 90, 0, 0, 0)
    symbols = struct.pack("<IBBHQQ", 36, 0, 0, 1, 0, 0)
    body = names + dynamic + fatbin + symbols

    def section(name, kind, offset, size):
        return struct.pack("<IIQQQQIIQQ", name, kind, 0, 0, offset, size, 0, 0, 0, 0)

    def segment(kind, offset, size):
        return struct.pack("<II6Q", kind, 0, offset, offset, offset, size, size, 0)

    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack("<HHIQQQI6H", 1, 62, 1, 0, 64, 176 + len(body), 0, 64, 56, 2, 64, 3, 0)
    return (header + segment(1, 0, 4096) + segment(2, 224, len(dynamic)) + body +
            section(0, 3, 176, 48) + section(1, 1, 304, len(fatbin)) + section(0, 2, 368, 24))


def ld_cache():
    header = (b"glibc-ld.so.cache1.1" + struct.pack("<I", 1)).ljust(48, b"\0")
    return header + struct.pack("<IIIIQ", 0x303, 77, 72, 0, 0) + b"/lib/libcudart.so.12\0"


Path(sys.argv[1], "elf").write_bytes(elf())
Path(sys.argv[1], "ld-cache").write_bytes(ld_cache())
