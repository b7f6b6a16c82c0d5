#!/usr/bin/python3
"""Answers as micromamba would, with fake toolkits, cuDNN and gcc for its channel.

FAKE_CONDA_LOG    a file that gets each command line
FAKE_CONDA_BUILD  the build that is newest (b0); one that is asked for by name is always there
FAKE_CONDA_SHY    leaves digests out of a dry run, as conda does for what it has cached
"""
import hashlib
import json
import os
import sys
from fnmatch import fnmatch
from pathlib import Path

sys.dont_write_bytecode = True
from fake_mirror import components  # noqa: E402

SUBDIR = os.environ["CONDA_SUBDIR"]
RELEASES = ("12.4.1", "13.0.2")
# A package, and the component of a fake release whose files it has.
PACKAGES = {
    "cuda-compiler": None, "cuda-nvcc-impl": "cuda_nvcc", f"cuda-nvcc-dev_{SUBDIR}": None,
    "cuda-cudart-dev": "cuda_cudart", f"cuda-cudart-dev_{SUBDIR}": None, f"cuda-cccl_{SUBDIR}": "cuda_cccl",
    "libcublas-dev": "libcublas", "cuda-cupti-dev": "cuda_cupti", "cuda-gdb": "cuda_gdb",
    "libcusolver-dev": "libcusolver", "libcusparse-dev": "libcusparse", "libnpp-dev": "libnpp",
    "libnvjitlink-dev": None, "cuda-nvrtc-dev": None, "libcublas-static": None, "libnpp-static": None,
}
GCC = f"gxx_impl_{SUBDIR}"


def channel():
    for release in RELEASES:
        for name in PACKAGES:
            pins = [f"libcublas-dev {release}"] if name == "cuda-compiler" else []
            yield {"name": name, "version": release, "depends": pins}
    for version, major in (("8.9.7.29", 12), ("9.12.0.46", 12)):
        yield {"name": "cudnn", "version": version, "depends": [f"cuda-version >={major}"]}
    for version, major, gcc in (("2.27.3", 12, 5), ("2.29.3", 13, 99)):
        yield {"name": "nccl", "version": version, "depends": [f"cuda-version >={major}", f"libstdcxx >={gcc}"]}
    for version in ("9.5.0", "10.4.0"):
        yield {"name": GCC, "version": version, "depends": []}


def files(name, version, build):
    if name == GCC:
        script = f'#!/bin/sh\n# {build}\nexec /usr/bin/%s -U__GNUC__ -D__GNUC__={version.split(".")[0]} "$@"\n'
        return {f"bin/x86_64-conda-linux-gnu-{tool}": script % tool for tool in ("gcc", "g++")}
    if name in ("cudnn", "nccl"):
        return {f"include/{name}.h": f"conda {version} {build}\n"}
    own = components(version)[PACKAGES[name]] if PACKAGES[name] else {}
    return {**own, f"share/builds/{name}": build}


def solve(specs):
    cuda = next((spec.split("=")[1] for spec in specs if spec.startswith("cuda-version=")), "")
    for spec in specs:
        name, version, build = (*spec.split("="), "", "")[:3]
        if name == "cuda-version":
            continue
        version = version or (cuda if name in PACKAGES else "")
        found = [record for record in channel() if record["name"] == name and record["version"].startswith(version)]
        if not found:
            print(json.dumps({"success": False, "solver_problems": [f"nothing provides {spec}"]}))
            sys.exit(1)
        build = build or os.environ.get("FAKE_CONDA_BUILD", "b0")
        stem = f"{name}-{found[-1]['version']}-{build}"
        yield {**found[-1], "build": build, "stem": stem, "size": 1000,
               "sha256": hashlib.sha256(f"{SUBDIR}/{stem}".encode()).hexdigest()}


def install(prefix, record):
    content = files(record["name"], record["version"], record["build"])
    for name, value in content.items():
        path = prefix / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = value.encode() if isinstance(value, str) else value
        if data.startswith(b"-> "):
            path.symlink_to(value[3:])
        else:
            path.write_bytes(data)
            path.chmod(0o755 if data.startswith(b"#!") else 0o644)
    (prefix / "conda-meta").mkdir(exist_ok=True)
    (prefix / f"conda-meta/{record['stem']}.json").write_text(json.dumps({**record, "files": list(content)}))


def main(*words):
    with open(os.environ.get("FAKE_CONDA_LOG", os.devnull), "a") as log:
        print(*words, file=log)
    if words[0] == "search":
        return {"result": {"pkgs": [{**record, "build": "b0"} for record in channel() if fnmatch(record["name"], words[1])]}}
    prefix = Path(words[words.index("--prefix") + 1])
    records = list(solve(words[words.index("--prefix") + 3:words.index("--json")]))
    for record in records:
        if "--dry-run" not in words:
            install(prefix, record)
        elif os.environ.get("FAKE_CONDA_SHY"):
            del record["sha256"]
    return {"success": True, "actions": {"LINK": records}}


print(json.dumps(main(*sys.argv[1:])))
