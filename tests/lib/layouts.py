"""Small archives in the layouts that packagers' recipes show NVIDIA's to have, under NVIDIA's own manifests.

    layouts.py MANIFESTS MIRROR PRODUCT LABEL...
"""
import json
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from fake_mirror import SCRIPT, components, leaf, pack, save  # noqa: E402

PROGRAMS = {"cuda_cuobjdump": "cuobjdump", "cuda_nvdisasm": "nvdisasm", "cuda_cuxxfilt": "cu++filt", "cuda_nvprune": "nvprune",
            "cuda_tileiras": "tileiras", "cuda_memcheck": "cuda-memcheck", "cuda_ctadvisor": "ctadvisor"}


def library(name, major="1", version="1.2.3"):
    return {f"include/{name}.h": "", f"lib/lib{name}.so.{version}": name, f"lib/lib{name}.so.{major}": f"-> lib{name}.so.{version}",
            f"lib/lib{name}.so": f"-> lib{name}.so.{major}", f"lib/stubs/lib{name}.so": "", f"pkg-config/{name}.pc": "cudaroot=/usr/local/cuda\n"}


def compiler(key, release):
    """From 13.0, cuda_nvcc is three archives."""
    files = {**components(release)["cuda_nvcc"], "bin/bin2c": SCRIPT, "bin/crt/link.stub": "",
             "nvvm/lib64/libnvvm.so.4.0.0": "", "nvvm/lib64/libnvvm.so": "-> libnvvm.so.4.0.0"}
    start = {"cuda_nvcc": "bin/", "cuda_crt": "include/", "libnvvm": "nvvm/"}[key] if release >= "13" else ""
    return {name: value for name, value in files.items() if name.startswith(start)}


def nsight_compute(version, flat):
    files = {"ncu": SCRIPT, "ncu-ui": SCRIPT, "target/linux-desktop-glibc_2_11_3-x64/ncu": SCRIPT, "target/linux-desktop-t210-a64/ncu": SCRIPT,
             "host/target-linux-x64/nsys": SCRIPT, "host/libQt.so.6.1": "", "host/libQt.so.6": "-> libQt.so.6.1"}
    return files if flat else {"bin/ncu": "#!/bin/sh\nexit 1\n", **{f"nsight-compute/{version}/{name}": value for name, value in files.items()}}


def nsight_systems(version, flat):
    top = "" if flat else f"nsight-systems/{version}/"
    return {"bin/nsys": "#!/bin/sh\nexit 1\n", f"{top}target-linux-x64/nsys": SCRIPT, f"{top}target-linux-armv8/nsys": SCRIPT,
            f"{top}host-linux-x64/nsys-ui": SCRIPT}


def layout(key, version, release):
    number = tuple(map(int, release.split(".")))
    short = ".".join(version.split(".")[:3])
    if key in ("cuda_nvcc", "cuda_crt", "libnvvm"):
        return compiler(key, release)
    if key in PROGRAMS:
        return {f"bin/{PROGRAMS[key]}": SCRIPT}
    known = {
        "cuda_cudart": lambda: components(release)[key],
        "cuda_cccl": lambda: {"include/nv/target": "", "include/thrust/version.h": "", "lib/cmake/thrust/thrust-config.cmake": ""},
        "cccl": lambda: {"include/nv/target": "", "include/cccl/thrust/version.h": "", "lib/cmake/cccl/cccl-config.cmake": ""},
        "cuda_nvprof": lambda: {"bin/nvprof": SCRIPT, **library("cuinj64"), **({"include/cuda_profiler_api.h": ""} if number < (11, 8) else {})},
        "cuda_profiler_api": lambda: {"include/cuda_profiler_api.h": ""},
        "cuda_cupti": lambda: {**library("cupti", "12", "2025.1.1"), "lib/libnvperf_host.so": "", "doc/index.html": "", "samples/a/Makefile": ""},
        "cuda_gdb": lambda: {"bin/cuda-gdb": SCRIPT, "bin/cuda-gdbserver": SCRIPT, "extras/Debugger/include/cudadebugger.h": ""},
        "cuda_sanitizer_api": lambda: {"bin/compute-sanitizer": '#!/bin/sh\nexec "${0%/*}/../compute-sanitizer/compute-sanitizer"\n',
                                       "compute-sanitizer/compute-sanitizer": SCRIPT, "compute-sanitizer/x86/libInterceptor.so": ""},
        "nsight_compute": lambda: nsight_compute(short, number >= (12, 5)),
        "nsight_systems": lambda: nsight_systems(short, number >= (13, 1)),
        "cuda_nsight": lambda: {"bin/nsight_ee_plugins_manage.sh": SCRIPT, "nsightee_plugins/a.zip": ""},
        "cuda_nvvp": lambda: {"bin/nvvp": SCRIPT, "libnvvp/nvvp": SCRIPT},
        "libcufile": lambda: {**library("cufile"), "README": "", "etc/cufile.json": "", "man/man3/a.3": "", "tools/gdscheck": SCRIPT},
        "cuda_compat": lambda: {"compat/libcuda.so.1.2": "", "compat/libcuda.so.1": "-> libcuda.so.1.2"},
        "cuda_nvml_dev": lambda: {"include/nvml.h": "", "lib/stubs/libnvidia-ml.so": "", "nvml/example/Makefile": ""},
        "cuda_opencl": lambda: library("OpenCL"),
    }
    return known[key]() if key in known else library(key.removeprefix("lib").removeprefix("cuda_"))


def main(manifests, mirror, product, *labels):
    redist = Path(mirror, product, "redist")
    for label in labels:
        manifest = json.loads(Path(manifests, product, f"redistrib_{label}.json").read_text())
        for key, entry in manifest.items():
            for platform in ("linux-x86_64", "linux-sbsa") if isinstance(entry, dict) else ():
                builds = entry.get(platform, {})
                for build in [builds] if "relative_path" in builds else [value for value in builds.values() if isinstance(value, dict)]:
                    files = layout(key, entry["version"], label) if product == "cuda" else library(key)
                    top = Path(build["relative_path"]).name.removesuffix(".tar.xz")
                    build.update(leaf(redist, build["relative_path"], pack(top, {"LICENSE": key, **files})))
        save(redist, label, manifest)


main(*sys.argv[1:])
