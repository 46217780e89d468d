"""Runs clang-tidy once over every C++ source. usage: tidy.py JOBS BUILD_FOLDER...

A source that nvcc compiles is read as plain C++. Of a HIP or SYCL build only the sources that the others lack are read,
which brings in the host's side of that back end.
"""
import concurrent.futures
import json
import pathlib
import shlex
import subprocess
import sys

tree = pathlib.Path(__file__).resolve().parent.parent
needs_nvcc = {"with_cufft", "cuda"}  # clang 19 cannot read the headers of CUDA 13
needs_gpu = {"gpu", "gpu_contexts", "gpu_kernels"}  # these are read as HIP


def is_ours(folder: pathlib.Path) -> bool:
    return folder.is_relative_to(tree) and not folder.is_relative_to(tree / "build/tools")


def hip_flags(folder: str) -> list[str]:
    """What the HIP compiler of a build is given, since compile_commands.json lists its sources as plain C++."""
    for line in (tree / folder / "CMakeCache.txt").read_text().splitlines():
        if line.startswith("CMAKE_HIP_FLAGS:"):
            return [word for word in shlex.split(line.partition("=")[2]) if not word.startswith("-L")]
    return []


def sycl_flags(folder: str) -> list[str]:
    """What lets clang read the host's side of a SYCL build, or nothing for another build."""
    for line in (tree / folder / "CMakeCache.txt").read_text().splitlines():
        if line.startswith("FERRY_LEVEL_ZERO_ADAPTER:"):
            headers = pathlib.Path(line.partition("=")[2]).parent.parent / "include"
            return ["-idirafter", str(headers), "-DSYCL_LANGUAGE_VERSION=202012", "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING",
                    '-D__builtin_sycl_unique_stable_id(x)=""', "-Wno-unknown-attributes"]
    return []


def arguments_of(entry):
    """The options that decide how a source is read."""
    words = shlex.split(entry["command"].replace("-isystem=", "-isystem "))
    kept = ["-std=c++20", "-fopenmp"]
    for previous, word in zip(words, words[1:]):
        if previous == "-isystem":
            kept += [previous, word]
        elif word.startswith("-I") and not is_ours(pathlib.Path(word[2:])):
            kept += ["-isystem", word[2:]]
        elif word.startswith(("-I", "-D")):
            kept.append(word)
    return kept


def as_compiled(folder: str, entry: dict[str, str]) -> pathlib.Path:
    """The file to read. A GPU compiler gets a source through a file that includes it, and so does clang-tidy."""
    source = pathlib.Path(entry["file"])
    if "/ferry.index." not in entry["command"]:
        return source
    wrapper = tree / folder / "tidy" / source.relative_to(source.anchor)
    wrapper.parent.mkdir(parents=True, exist_ok=True)
    wrapper.write_text(f'#include "{source}" // NOLINT\n')
    return wrapper


def jobs_in(folder):
    hip = hip_flags(folder)
    sycl = sycl_flags(folder)
    for entry in json.loads((tree / folder / "compile_commands.json").read_text()):
        path = pathlib.Path(entry["file"])
        if sycl:
            if path.stem == "sycl" or path.parent.name == "level_zero":
                yield str(path), as_compiled(folder, entry), arguments_of(entry) + sycl + ["-x", "c++"]
        elif path.stem in needs_gpu and hip:
            options = [word for word in arguments_of(entry) if word != "-fopenmp"]
            options.append("-D__AMDGCN_WAVEFRONT_SIZE=64")  # HIP 6 needs it, and clang 22 no longer has it
            yield path.stem, as_compiled(folder, entry), options + hip + ["-x", "hip", "--offload-arch=gfx90a", "--offload-host-only"]
        elif path.stem not in needs_nvcc | needs_gpu and path.suffix != ".cu" and not hip:
            yield str(path), as_compiled(folder, entry), arguments_of(entry) + ["-x", "c++"]


jobs = {}
for folder in sys.argv[2:]:
    for key, path, arguments in jobs_in(folder):
        jobs.setdefault(key, (path, arguments))
for name in ("test/package/app.cpp", "test/refusal/mistakes.cpp"):
    jobs[name] = (tree / name, ["-std=c++20", f"-I{tree}/include"])


def tidy(job):
    path, arguments = job
    result = subprocess.run([tree / "build/tools/tidy/bin/clang-tidy", "--quiet", f"--config-file={tree}/.clang-tidy",
                             path, "--", *arguments], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode


with concurrent.futures.ThreadPoolExecutor(int(sys.argv[1])) as pool:
    sys.exit(1 if any(list(pool.map(tidy, jobs.values()))) else 0)
