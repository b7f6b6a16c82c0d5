"""Makes apis.tsv and older_apis.tsv for update-tables: when each name of a toolkit or of cuDNN came, went or changed."""
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Release = tuple[int, ...]
Families = dict[str, set[str]]

# A family is compared only among the directories that have its first header.
C_FAMILIES = {
    "runtime": ("cuda_runtime.h", r"cuda[A-Z]\w+"),
    "driver": ("cuda.h", r"cu[A-Z]\w+|CU_\w+|CU[a-z]\w+|CUDA_[A-Z]\w+"),
    "cublas": ("cublas_v2.h cublasLt.h", r"cublas[A-Z]\w+|CUBLAS(?:LT)?_\w+"),
    "cufft": ("cufft.h cufftXt.h", r"cufft[A-Z]\w+|CUFFT_\w+"),
    "curand": ("curand.h", r"curand[A-Z]\w+|CURAND_\w+"),
    "cusolver": ("cusolverDn.h cusolverSp.h", r"cusolver[A-Z]\w+|CUSOLVER_\w+"),
    "cusparse": ("cusparse.h", r"cusparse[A-Z]\w+|CUSPARSE_\w+|(?:csr|bsr|csru2csr)\w+Info_t"),
    "cudnn": ("cudnn.h", r"cudnn[A-Z]\w+|CUDNN_\w+"),
}
# Tags, include guards, attributes, and the symbols behind the macros that programs call.
INTERNAL = re.compile(r"_(st|enum|H_?|64|ptsz|ptds)$|^cu(?!dnn).*_v\d+|DEPRECATED|^cudnn\w+Struct$")
HEADERS = "cuda_*.h device_*.h math_*.h sm_*.h surface_*.h texture_*.h thrust/*.h thrust/iterator/*.h cub/*/*.cuh cuda/*"
OTHER_PARTS = re.compile(r"profiler|detail|/agent/|/__")


def include_dirs(home: Path) -> list[Path]:
    return [path for path in (home / "include", home / "include/cccl") if path.is_dir()]


def release_of(home: Path) -> tuple[str, Release]:
    if (home / "bin/nvcc").exists():
        number = int(re.findall(r"#define CUDA_VERSION (\d+)", (home / "include/cuda.h").read_text())[0])
        return "-", (number // 1000, number % 1000 // 10)
    text = "".join(path.read_text() for path in (home / "include").glob("cudnn*.h"))
    return "cudnn", (int(re.findall(r"#define CUDNN_MAJOR +(\d+)", text)[0]),)


def preprocess(homes: list[Path], headers: str) -> str:
    flags = [f"-I{path}" for home in homes for path in include_dirs(home)]
    source = "".join(f"#include <{name}>\n" for name in headers.split())
    return subprocess.run(["g++", "-E", "-P", "-dD", "-w", "-xc++", *flags, "-"], input=source, check=True,
                          capture_output=True, text=True).stdout


def c_names(home: Path, toolkit: Path) -> Families:
    families: Families = {}
    for family, (headers, pattern) in C_FAMILIES.items():
        if not (home / "include" / headers.split()[0]).exists():
            continue
        text = preprocess([home, toolkit], headers)
        families[family] = {name for name in re.findall(rf"\b(?:{pattern})", text) if not INTERNAL.search(name)}
        for body in re.findall(r"struct +(?:\S+ +)*cudaDeviceProp\s*\{(.*?)\};", text, re.S) if family == "runtime" else []:
            families["properties"] = {f".{name}" for name in re.findall(r"(\w+)(?:\[\d+\])?;", body)}
    return families


def parameters(home: Path, toolkit: Path) -> dict[str, str]:
    """The parameter types of each function, under the name that programs call it by. That may be a macro."""
    headers = [name for names, _ in C_FAMILIES.values() for name in names.split() if (home / "include" / names.split()[0]).exists()]
    source = "".join(f"#include <{name}>\n" for name in headers)
    gcc = ["gcc", "-w", "-xc", *(f"-I{path}" for top in (home, toolkit) for path in include_dirs(top))]
    with tempfile.NamedTemporaryFile("r") as listing:
        subprocess.run([*gcc, "-fsyntax-only", "-aux-info", listing.name, "-"], input=source, check=True, text=True)
        declared = dict(re.findall(r"\b(cu\w+) \((.*)\);", listing.read()))
    names = sorted({re.sub(r"_v\d+$", "", name) for name in declared})
    expanded = subprocess.run([*gcc, "-E", "-P", "-"], input=source + "".join(f"@ {name}\n" for name in names), check=True,
                              capture_output=True, text=True).stdout
    is_toolkit = (home / "bin/nvcc").exists()
    return {name: declared[symbol] for name, symbol in zip(names, re.findall(r"^@ (\w+)", expanded, re.M))
            if symbol in declared and name.startswith("cudnn") != is_toolkit}


def breaks_calls(old: str, new: str) -> bool:
    """A parameter came or went, or is now a struct. Other changes of type leave a call valid."""
    return old.count(",") != new.count(",") or old.count("MemLocation") != new.count("MemLocation")


def changed_rows(homes: list[Path], toolkit: Path) -> list[list[str]]:
    rows = {}
    earlier: dict[str, str] = {}
    for home in homes:
        library, release = release_of(home)
        for name, types in parameters(home, toolkit).items():
            if breaks_calls(earlier.get(name, types), types):
                rows[name] = [f"{name}()", library, "-", ".".join(map(str, release))]
            earlier[name] = types
    return list(rows.values())


def older_rows(docs: Path) -> list[list[str]]:
    """From the tables of HIPIFY, the names that came or went up to 11.8, and those of cuDNN's minor versions."""
    rows = {}
    for page in sorted(docs.glob("*_by_HIP.md")):
        library = "cudnn" if page.name.startswith("CUDNN") else "-"
        first, last = ((8, 0), (99, 0)) if library == "cudnn" else ((7, 5), (11, 8))
        for name, *cells in re.findall(r"^\|`(\w+)`\|([^|]*)\|[^|]*\|[^|]*\|([^|]*)\|", page.read_text(), re.M):
            dates = [tuple(map(int, re.findall(r"\d+", cell)[:2])) for cell in cells]
            added, removed = (".".join(map(str, date)) if first <= date <= last else "-" for date in dates)
            is_cudas = re.match(r"cu|CU|nvrtc|NVRTC|__", name) and not INTERNAL.search(name)
            # A build that does not find one of EGL's names has more likely left out their header.
            if is_cudas and "EGL" not in name.upper() and (added, removed) != ("-", "-"):
                rows[name] = [name, library, added, removed]
    return [rows[name] for name in sorted(rows)]


def header_names(home: Path) -> set[str]:
    found = {str(path.relative_to(top)) for top in include_dirs(home) for pattern in HEADERS.split()
             for path in top.glob(pattern) if path.is_file()}
    return {name for name in found if not OTHER_PARTS.search(name)}


def cpp_candidates(home: Path) -> set[str]:
    """Every word that may be a member of the namespace cub or thrust."""
    candidates: set[str] = set()
    for top in include_dirs(home):
        for space, pattern in (("thrust", "thrust/*.h"), ("thrust", "thrust/iterator/*.h"), ("cub", "cub/*.cuh"), ("cub", "cub/*/*.cuh")):
            for path in top.glob(pattern):
                if OTHER_PARTS.search(str(path.relative_to(top))):
                    continue
                text = re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(errors="replace"), flags=re.S)
                words = re.findall(r"\b(?:struct|class|using)\s+(?:[A-Z_]+(?:\(.*?\))?\s+)*([A-Za-z]\w+)|\b([A-Za-z]\w+)\s*(?:\(|\{\};)", text)
                candidates.update(f"{space}::{kind or call}" for kind, call in words if not re.fullmatch(r"(CUB|THRUST|NV)_\w+", kind or call))
    return candidates


def cpp_names(home: Path, candidates: list[str]) -> set[str]:
    """Those for which a using-declaration compiles."""
    headers = sorted(name for name in header_names(home) if re.match(r"thrust/(?!future|event|zip_f)|cub/", name))
    lines = [f"#include <{name}>" for name in ["cub/cub.cuh", *headers]] + ['#line 1 "names.cu"']
    lines += [f"namespace n{index} {{ using {name}; }}" for index, name in enumerate(candidates)]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "all.cu").write_text("\n".join(lines) + "\n")
        errors = subprocess.run([home / "bin/nvcc", "-std=c++17", "-w", "-arch=sm_80", "-allow-unsupported-compiler", "-ptx", "all.cu",
                                 "-Xcudafe", "--error_limit=1000000"], cwd=scratch, capture_output=True, text=True, errors="replace").stderr
    failed = {int(line) for line in re.findall(r"^names\.cu\((\d+)\): error", errors, re.M)}
    if not failed:
        raise SystemExit(f"update-tables: the nvcc of '{home}' did not get as far as the names:\n{errors[:2000]}")
    return {name for line, name in enumerate(candidates, 1) if line not in failed}


def device_names(home: Path) -> set[str]:
    """The functions that only device code can call."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "all.cu").write_text("#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n")
        text = subprocess.run([home / "bin/nvcc", "-w", "-arch=sm_90", "-allow-unsupported-compiler", "-E", "all.cu"], cwd=scratch,
                              check=True, capture_output=True, text=True).stdout
    text = re.sub(r"__attribute__ ?\(\((?!device\))(?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)", "", text)
    names = re.findall(r"__attribute__\(\(device\)\)[^;{}()]*?\b(\w+) *\(", text)
    return {name for name in names if re.fullmatch(r"(__)?[a-z]\w+", name) and not re.match("__nv|__internal|__cuda|cuda|operator|char$|sizeof$", name)}


def option_names(home: Path) -> set[str]:
    text = subprocess.run([home / "bin/nvcc", "--help"], check=True, capture_output=True, text=True).stdout
    return {f"nvcc {name}" for pair in re.findall(r"^(--[-\w]+).*\((-[-\w]+)\)", text, re.M) for name in pair}


def names_of(home: Path, toolkit: Path, candidates: list[str]) -> Families:
    if not (home / "bin/nvcc").exists():
        return c_names(home, toolkit)
    return {**c_names(home, home), "headers": header_names(home), "c++": cpp_names(home, candidates), "options": option_names(home),
            "device": device_names(home)}


def api_rows(homes: list[Path]) -> list[list[str]]:
    homes = sorted((home.resolve() for home in homes), key=release_of)
    toolkits = [home for home in homes if (home / "bin/nvcc").exists()]
    if len(toolkits) < 2:
        raise SystemExit("update-tables: --apis needs at least two toolkits to compare")
    candidates = sorted(set().union(*map(cpp_candidates, toolkits)))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = list(pool.map(lambda home: names_of(home, toolkits[0], candidates), homes))
    series: dict[str, list[tuple[Path, set[str]]]] = defaultdict(list)
    for home, families in zip(homes, found):
        for family, names in families.items():
            series[family].append((home, names))
    rows = {}
    for steps in series.values():
        library = release_of(steps[0][0])[0]
        dates = [".".join(map(str, release_of(home)[1])) for home, _ in steps]
        for name in set().union(*(names for _, names in steps)):
            having = [index for index, (_, names) in enumerate(steps) if name in names]
            added = dates[having[0]] if having[0] else "-"
            removed = dates[having[-1] + 1] if having[-1] + 1 < len(steps) else "-"
            if "." in removed and removed.split(".")[0] != dates[having[-1]].split(".")[0]:
                removed = removed.split(".")[0] + ".0"  # Names go at the start of a major version.
            if (added, removed) != ("-", "-"):
                rows[name] = [name, library, added, removed]
    return sorted([*rows.values(), *changed_rows(homes, toolkits[0])])
