"""Runs a ferry kernel in place on a NumPy array or a PyTorch CUDA tensor. The module `scale` must be importable."""
import argparse
import sys

import scale

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--accelerator", choices=["serial", "cuda"], default="serial")

if parser.parse_args().accelerator == "cuda":
    try:
        import torch
    except ImportError:
        torch = None
    if torch is None or not torch.cuda.is_available():
        print("skipped: there is no PyTorch with a CUDA device")
        sys.exit(77)
    array = torch.arange(6, dtype=torch.float32, device="cuda").reshape(2, 3)
else:
    import numpy

    array = numpy.arange(6, dtype=numpy.float32).reshape(2, 3)

scale.by(array[:, 1:], 10)
try:
    scale.by(array.T, 10)
except ValueError as error:
    print("a transposed array is refused:", error)
print(array)
if array.tolist() != [[0, 10, 20], [3, 40, 50]]:
    sys.exit("WRONG RESULT")
print("verified")
