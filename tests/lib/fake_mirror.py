"""Builds a tree like NVIDIA's whose archives hold fake toolkits, for quick tests of logic.

    fake_mirror.py standard DIR           the releases and libraries that most tests use
    fake_mirror.py release DIR VERSION    one more release
    fake_mirror.py cudnn DIR VERSION MAJOR...  a cuDNN, with builds for those majors of CUDA
    fake_mirror.py edit DIR VERSION CODE  runs Python with `release`, `manifest` and `replace()`; saves
"""
import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path

NVCC = (Path(__file__).parent / "fake_nvcc.sh").read_text()
MATH = "extern __DEVICE_FUNCTIONS_DECL__ __device_builtin__ double sinpi(double x);\n"
TARGETS = {11: "35 50 61 70 75 80 86 89 90", 12: "50 61 70 75 80 86 89 90", 13: "75 80 86 89 90 100 120"}
SCRIPT = "#!/bin/sh\necho \"$0\"\n"


def member(name, kind=tarfile.REGTYPE, **fields):
    info = tarfile.TarInfo(name)
    info.type = kind
    for key, value in fields.items():
        setattr(info, key, value)
    return info


def pack(top, files):
    """A value is a file's text, "-> target" for a link, or a TarInfo that is added as it is."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz", preset=0) as tar:
        for name, value in files.items():
            if isinstance(value, tarfile.TarInfo):
                tar.addfile(value, io.BytesIO(b"x" * value.size))
            elif isinstance(value, str) and value.startswith("-> "):
                tar.addfile(member(f"{top}/{name}", tarfile.SYMTYPE, linkname=value[3:]))
            else:
                data = value.encode() if isinstance(value, str) else value
                mode = 0o755 if data.startswith(b"#!") else 0o644
                tar.addfile(member(f"{top}/{name}", size=len(data), mode=mode), io.BytesIO(data))
    return buffer.getvalue()


def leaf(redist, path, data):
    (redist / path).parent.mkdir(parents=True, exist_ok=True)
    (redist / path).write_bytes(data)
    return {"relative_path": path, "sha256": hashlib.sha256(data).hexdigest(), "size": str(len(data))}


def archive(redist, key, version, platform, files, variant=""):
    top = f"{key}-{platform}-{version}{variant}-archive"
    return leaf(redist, f"{key}/{platform}/{top}.tar.xz", pack(top, {"LICENSE": f"licence of {key}\n", **files}))


def components(release):
    major, minor, _ = map(int, release.split("."))
    tools = {f"bin/{tool}": SCRIPT for tool in ("ptxas", "nvlink", "fatbinary", "cudafe++")}
    pc = (f"cudaroot=/usr/local/cuda-{major}.{minor}\nlibdir=${{cudaroot}}/targets/x86_64-linux/lib\n"
          "includedir=${cudaroot}/targets/x86_64-linux/include\n\nName: cudart\nDescription: runtime\n"
          f"Version: {major}.{minor}\nLibs: -L${{libdir}} -lcudart\nCflags: -I${{includedir}}\n")
    noise = b"".join(hashlib.sha256(f"{release}{i}".encode()).digest() for i in range(8000))
    return {
        "cuda_nvcc": {
            **tools,
            "bin/nvcc": NVCC.replace("=@RELEASE@", f"={release}").replace('"@TARGETS@"', f'"{TARGETS.get(major, "120")}"'),
            "bin/nvcc.profile": "TOP = $(_HERE_)/..\n",
            "nvvm/bin/cicc": SCRIPT,
            "nvvm/libdevice/libdevice.10.bc": noise,
            "include/crt/math_functions.h": MATH if major < 13 else MATH.replace("sinpi", "rsqrt"),
            "include/crt/host_config.h": "#if __GNUC__ > 99\n#error -- unsupported GNU version!\n#endif\n",
        },
        "cuda_cudart": {
            "include/cuda_runtime.h": "",
            "include/cuda_fp16.h": "",
            "include/cuda_runtime_api.h": f"#define CUDART_VERSION  {major * 1000 + minor * 10}\n",
            f"lib/libcudart.so.{release}": release,
            f"lib/libcudart.so.{major}": f"-> libcudart.so.{release}",
            "lib/libcudart.so": f"-> libcudart.so.{major}",
            "lib/libcudart_static.a": "",
            "lib/stubs/libcuda.so": "",
            f"pkg-config/cudart-{major}.{minor}.pc": pc,
        },
        "cuda_cccl": {"include/nv/target": ""},
        "libcublas": {"include/cublas_api.h": "", f"lib/libcublas.so.{major}": "cublas"},
        "libcusolver": {"include/cusolverDn.h": ""},
        "libcusparse": {"include/cusparse.h": ""},
        "libcufft": {"include/cufft.h": ""},
        "libcurand": {"include/curand.h": ""},
        "cuda_nvrtc": {"include/nvrtc.h": ""},
        "libnpp": {"include/npp.h": ""},
        "cuda_cupti": {"include/cupti.h": "", "lib/libcupti.so.1": "cupti", "lib/libcupti.so": "-> libcupti.so.1"},
        "cuda_gdb": {"bin/cuda-gdb": SCRIPT},
        "nsight_compute": {"nsight-compute/2024.1.0/ncu": SCRIPT, "bin/ncu": "#!/bin/sh\nexit 1\n"},
        "cuda_compat": {"compat/libcuda.so.590.48.01": ""},
        "nvidia_driver": {"lib/libcuda.so.1": "driver", "bin/nvidia-smi": SCRIPT},
    }


def save(redist, label, manifest):
    (redist / f"redistrib_{label}.json").write_text(json.dumps(manifest, indent=4))
    names = sorted(path.name for path in redist.glob("redistrib_*.json"))
    (redist / "index.html").write_text("".join(f"<li><span class='file'><a href='{n}'>{n}</a></span>\n" for n in names))


def add_release(top, release):
    redist = top / "cuda/redist"
    manifest = {"release_label": release}
    for key, files in components(release).items():
        # As at NVIDIA, patch releases share some archives.
        version = release.rsplit(".", 1)[0] + ".0" if key == "cuda_cccl" else release
        manifest[key] = {"name": key, "license": "CUDA Toolkit", "version": version}
        for platform in ("linux-x86_64", "linux-sbsa"):
            manifest[key][platform] = archive(redist, key, version, platform, files)
    save(redist, release, manifest)


def add_cudnn(top, label, majors):
    redist = top / "cudnn/redist"
    entry = {"version": f"{label}.29", "license": "cudnn", "cuda_variant": [str(major) for major in majors]}
    for platform in ("linux-x86_64", "linux-sbsa"):
        entry[platform] = {
            f"cuda{major}": archive(redist, "cudnn", entry["version"], platform,
                                    {"include/cudnn.h": f"{label} for {major}\n", "lib/libcudnn.so": "cudnn"}, f"_cuda{major}")
            for major in majors
        }
    save(redist, label, {"cudnn": entry})


def add_others(top):
    redist = top / "cutensor/redist"
    files = {"include/cutensor.h": "", **{f"lib/{v}/libcutensor.so": f"for {v}" for v in ("11.0", "11", "12")}}
    entry = {"version": "2.0.1.2", "linux-x86_64": archive(redist, "libcutensor", "2.0.1.2", "linux-x86_64", files)}
    save(redist, "2.0.1", {"libcutensor": entry})
    for cuda in ("12.2", "12.4", "12.8"):
        name = f"nccl_2.25.1-1+cuda{cuda}_x86_64"
        leaf(top, f"redist/nccl/v2.25.1/{name}.txz", pack(name, {"include/nccl.h": f"for {cuda}\n", "LICENSE.txt": "BSD"}))


def edit(top, release, code):
    redist = top / "cuda/redist"
    manifest = json.loads((redist / f"redistrib_{release}.json").read_text())

    def replace(key, files=None, data=None):
        entry = manifest.setdefault(key, {"version": "1.0"})
        data = data or pack("top", {**components(release).get(key, {}), **files})
        entry["linux-x86_64"] = leaf(redist, f"{key}/{key}-edited.tar.xz", data)

    exec(code, {**globals(), "release": release, "manifest": manifest, "replace": replace})
    save(redist, release, manifest)


def main(action, directory, *rest):
    top = Path(directory)
    if action == "standard":
        for release in ("11.8.0", "12.1.1", "12.4.0", "12.4.1", "12.10.0", "13.0.2"):
            add_release(top, release)
        for label, majors in (("8.9.6", (11, 12)), ("8.9.7", (11, 12)), ("9.12.0", (12, 13))):
            add_cudnn(top, label, majors)
        add_others(top)
    elif action == "cudnn":
        add_cudnn(top, rest[0], [int(major) for major in rest[1:]])
    else:
        {"release": add_release, "edit": edit}[action](top, *rest)


if __name__ == "__main__":
    main(*sys.argv[1:])
