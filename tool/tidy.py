"""Runs clang-tidy once over every C++ source. usage: tidy.py JOBS BUILD_FOLDER...

A source that nvcc compiles is read as plain C++. Of a HIP build only the GPU's own tests are read, which brings in the
GPU back end.
"""
import concurrent.futures
import json
import pathlib
import shlex
import subprocess
import sys

tree = pathlib.Path(__file__).resolve().parent.parent
needs_nvcc = {"with_cufft", "cuda"}  # clang 19 cannot read the headers of CUDA 13


def arguments_of(entry):
    """The options that decide how a source is read."""
    words = shlex.split(entry["command"].replace("-isystem=", "-isystem "))
    kept = ["-std=c++20", "-fopenmp"]
    for previous, word in zip(words, words[1:]):
        if previous == "-isystem":
            kept += [previous, word]
        elif word.startswith(("-I", "-D", "--rocm")):
            kept.append(word)
    return kept


def jobs_in(folder):
    for entry in json.loads((tree / folder / "compile_commands.json").read_text()):
        path = pathlib.Path(entry["file"])
        stem = path.name.split(".")[0]
        if path.suffix == ".hip":
            if stem == "gpu":
                options = [word for word in arguments_of(entry) if word != "-fopenmp"]
                yield "gpu", path, options + ["-x", "hip", "--offload-arch=gfx90a", "--offload-host-only"]
        elif stem not in needs_nvcc | {"gpu"} and ".hip." not in path.name:
            if path.parent.name.startswith("ferry."):  # a wrapper
                key = path.read_text().split('"')[1]
            else:
                key = str(path)
            yield key, path, arguments_of(entry) + ["-x", "c++"]


jobs = {}
for folder in sys.argv[2:]:
    for key, path, arguments in jobs_in(folder):
        jobs.setdefault(key, (path, arguments))
for name in ("test/package/app.cpp", "test/refusal/mistakes.cpp"):
    jobs[name] = (tree / name, ["-std=c++20", f"-I{tree}/include"])


def tidy(job):
    path, arguments = job
    result = subprocess.run(["clang-tidy-19", "--quiet", f"--config-file={tree}/.clang-tidy", path, "--", *arguments],
                            capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode


with concurrent.futures.ThreadPoolExecutor(int(sys.argv[1])) as pool:
    sys.exit(1 if any(list(pool.map(tidy, jobs.values()))) else 0)
