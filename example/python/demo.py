"""Runs a ferry kernel on a NumPy array, or on a CUDA tensor of PyTorch. The module `scale` must be importable."""
import argparse
import sys

import numpy
import scale


def torch_has_gpu() -> bool:
    try:
        import torch
    except ImportError:
        return False
    return scale.accelerator == "cuda" and torch.cuda.is_available()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--accelerator", choices=["auto", "serial", "cuda"], default="auto")
accelerator = parser.parse_args().accelerator

array = numpy.arange(6, dtype=numpy.float32).reshape(2, 3)
if accelerator != "serial" and torch_has_gpu():
    import torch

    array = torch.from_numpy(array).cuda()
elif accelerator == "cuda":
    print("skipped: this needs PyTorch with a CUDA device, and a module that was built for cuda")
    sys.exit(77)

scale.by(array[:, 1:], 10)
print("changed in place:", repr(array), sep="\n")
halves = scale.scaled(array.T, 0.5)
print("returned:", repr(halves), sep="\n")
try:
    scale.by(numpy.ones((2, 3)), 10)
except ValueError as error:
    print("refused:", error)
if array.tolist() != [[0, 10, 20], [3, 40, 50]] or halves.tolist() != [[0, 1.5], [5, 20], [10, 25]]:
    sys.exit("WRONG RESULT")
print("verified")
