#!/usr/bin/env python3
"""Downloads as apt-get, dnf or zypper would, by the name that it is started under.

FAKE_CLIENT_LOG  a file that gets each command line
FAKE_CLIENT_GCC  the only major version of gcc that the distribution has
"""
import gzip
import io
import os
import re
import struct
import sys
import tarfile
from pathlib import Path

CLIENT = Path(sys.argv[0]).name
MAJOR = os.environ["FAKE_CLIENT_GCC"]
LIBM = next(line.split()[-1] for line in open("/proc/self/maps") if "/libm.so" in line or "/libm-" in line)


def deb(files, links):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:xz") as tar:
        for name, value in {**files, **links}.items():
            info = tarfile.TarInfo(f"./{name}")
            if name in links:
                info.type, info.linkname = tarfile.SYMTYPE, value
            else:
                info.size, info.mode = len(value), 0o755
            tar.addfile(info, io.BytesIO(value.encode()))
    members = {"debian-binary": b"2.0\n", "data.tar.xz": data.getvalue()}
    return b"!<arch>\n" + b"".join(f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(body):<10}`\n".encode() + body + b"\n" * (len(body) % 2)
                                   for name, body in members.items())


def rpm(files, links):
    """Each file has a second name, which comes last and carries the data, as gcc's programs do."""
    entries = [(f"./{name}", 0o120777, 1, 0, target) for name, target in links.items()]
    for inode, (name, text) in enumerate(files.items(), 1):
        entries += [(f"./{name}", 0o100755, 2, inode, ""), (f"./{name}.twin", 0o100755, 2, inode, text)]
    cpio = b""
    for name, mode, count, inode, text in [*entries, ("TRAILER!!!", 0, 1, 0, "")]:
        fields = (inode, mode, 0, 0, count, 0, len(text), 0, 0, 0, 0, len(name) + 1, 0)
        for part in ("070701" + "".join(f"{field:08x}" for field in fields) + name + "\0", text):
            cpio += part.encode()
            cpio += bytes(-len(cpio) % 4)
    lead = struct.pack(">4sBBHH66sHH16x", b"\xed\xab\xee\xdb", 3, 0, 0, 1, b"fake", 1, 5)
    return lead + 2 * (b"\x8e\xad\xe8\x01" + bytes(12)) + gzip.compress(cpio, mtime=0)


def option(pattern):
    return Path(re.search(pattern + r"[=\n](.*)", "\n".join(sys.argv))[1])


def main():
    line = " ".join(sys.argv[1:]).replace("[+]", "+")
    with open(os.environ["FAKE_CLIENT_LOG"], "a") as log:
        print(CLIENT, line, file=log)
    if sys.argv[-1] == "update":
        return (option("Dir::State::Lists") / "main_Packages").touch()
    wanted = re.search(r"g\+\+-(\d+)|gcc-toolset-(\d+)-gcc-c\+\+|gcc(\d+)-c\+\+", line)
    if MAJOR not in wanted.groups() and CLIENT == "zypper":
        print(f"Argument resolves to no package: {wanted[0]}", file=sys.stderr)
        sys.exit(104)
    if MAJOR not in wanted.groups():
        sys.exit("E: Unable to locate package" if CLIENT == "apt-get" else f"No package {wanted[0]} available.")
    place = f"opt/rh/gcc-toolset-{MAJOR}/root/usr/bin/%s" if "toolset" in line else f"usr/bin/%s-{MAJOR}"
    files = {place % tool: f'#!/bin/sh\nexec /usr/bin/{tool} -U__GNUC__ -D__GNUC__={MAJOR} "$@"\n' for tool in ("gcc", "g++")}
    links = {"usr/lib/gcc/libm.so": f"{os.path.dirname(LIBM)}/libm.so.6"}
    libc = {"usr/lib64/libc.so.6": "another C library"}
    if CLIENT == "apt-get":
        packages = {f"{wanted[0]}_1.0_amd64.deb": deb(files, links), "libc6_9.9_amd64.deb": deb(libc, {})}
        directory = option("Dir::Cache::Archives")
    else:
        packages = {f"{wanted[0]}-1.0-1.x86_64.rpm": rpm(files, links), "glibc-9.9-1.x86_64.rpm": rpm(libc, {})}
        directory = option("--destdir") if CLIENT == "dnf" else option("--pkg-cache-dir") / "repo/x86_64"
    directory.mkdir(parents=True, exist_ok=True)
    for name, data in packages.items():
        (directory / name).write_bytes(data)


main()
