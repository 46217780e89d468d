"""Tests the module of example/python with one array library. usage: python_module.py numpy|torch|cupy

The status is 77 where that library or its GPU is missing.
"""
import contextlib
import importlib
import subprocess
import sys
import threading
import time
import unittest
import weakref
from typing import Any, Iterator

import numpy
import scale

NAME = sys.argv[1]
ON_GPU = NAME != "numpy"
CYCLES = 600_000_000  # about a third of a second

try:
    library: Any = importlib.import_module(NAME)
    if ON_GPU and (scale.accelerator != "cuda" or not library.cuda.is_available()):
        raise ImportError("there is no CUDA device")
except ImportError as missing:
    print(f"skipped: {missing}")
    sys.exit(77)


def make(values: Any, dtype: str = "float32") -> Any:
    array = numpy.array(values, dtype=dtype)
    return library.from_numpy(array).cuda() if NAME == "torch" else library.asarray(array)


def keep_busy() -> None:
    """Enqueues a long kernel on the library's current stream."""
    if NAME == "torch":
        library.cuda._sleep(CYCLES)
    elif NAME == "cupy":
        source = 'extern "C" __global__ void spin(long long n) { long long t = clock64(); while (clock64() - t < n) {} }'
        library.RawKernel(source, "spin")((1,), (1,), (numpy.int64(CYCLES),))


@contextlib.contextmanager
def side_stream() -> Iterator[None]:
    """Makes a stream current that has no order with the default one."""
    if NAME == "torch":
        library.cuda.synchronize()
        with library.cuda.stream(library.cuda.Stream()):
            yield
    else:
        library.cuda.Device().synchronize()
        with library.cuda.Stream(non_blocking=True):
            yield


def leave_work_pending() -> None:
    """The last thing that a process does before it exits."""
    kept.append(make(numpy.ones((256, 256))))
    kept.append(scale.scaled(kept[0], 2))
    started = threading.Event()

    def scale_for_ever() -> None:
        array = numpy.ones((256, 256), dtype="float32")
        while True:
            scale.by(array, 1)
            started.set()

    threading.Thread(target=scale_for_ever, daemon=True).start()
    started.wait()
    if ON_GPU:
        with side_stream():
            array = make([[1.0]])
            scale.by(array, 2)
            keep_busy()
            array += 1


class OldProducer:
    """An array of a library from before DLPack 1.0, which has no from_dlpack either."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream: int | None = None) -> Any:
        return self.array.__dlpack__(stream=stream)


class Module(unittest.TestCase):
    def test_changes_any_strides_in_place(self) -> None:
        for part in (lambda a: a, lambda a: a[:, 1:], lambda a: a.T, lambda a: a[::2, ::3]):
            expected = numpy.arange(20, dtype="float32").reshape(4, 5)
            array = make(expected)
            scale.by(part(array), 10)
            part(expected)[...] *= 10
            self.assertEqual(array.tolist(), expected.tolist())

    def test_returns_a_new_array_of_the_same_kind(self) -> None:
        array = make([[1, 2, 3], [4, 5, 6]])
        result = scale.scaled(array.T, 2)
        self.assertIs(type(result), type(array))
        self.assertEqual(result.__dlpack_device__(), array.__dlpack_device__())
        self.assertEqual((result + 1).tolist(), [[3, 9], [5, 11], [7, 13]])
        self.assertEqual(array.tolist(), [[1, 2, 3], [4, 5, 6]])

    def test_takes_an_empty_array(self) -> None:
        array = make(numpy.ones((0, 3)))
        scale.by(array, 2)
        self.assertEqual(tuple(scale.scaled(array, 2).shape), (0, 3))

    def test_takes_an_old_producer(self) -> None:
        result = scale.scaled(OldProducer(make([[1, 2]])), 3)
        result.__dlpack__()  # a capsule that nobody takes
        self.assertEqual(library.from_dlpack(result).tolist(), [[3, 6]])

    def test_takes_100_megabytes(self) -> None:
        array = make(numpy.ones((5000, 5000), dtype="float32"))
        scale.by(array, 2)
        self.assertEqual(float(array.min()), 2)
        self.assertEqual(float(array.max()), 2)

    def test_names_types_in_errors(self) -> None:
        for dtype in ("float64", "float16", "int32", "uint8", "complex64"):
            self.assertRaisesRegex(ValueError, f"holds {dtype}.*float32", scale.by, make([[1]], dtype), 2)
        self.assertRaisesRegex(ValueError, "rank 1.*rank 2", scale.scaled, make([1]), 2)
        self.assertRaisesRegex(TypeError, "not list", scale.by, [[1.0]], 2)

    def test_changes_no_broadcast_array(self) -> None:
        array = library.broadcast_to(make([[1, 2]]), (3, 2))
        self.assertRaisesRegex((ValueError, BufferError), "broadcast|read-?only", scale.by, array, 2)
        self.assertEqual(array.tolist(), [[1, 2]] * 3)

    def test_exits_with_work_pending(self) -> None:
        for _ in range(3):
            child = subprocess.run([sys.executable, __file__, NAME, "exit"], capture_output=True, text=True, timeout=90)
            self.assertEqual(child.returncode, 0, child.stderr)


class OnHost(unittest.TestCase):
    def test_gives_arrays_back(self) -> None:
        for dtype in ("float32", "float64"):
            array = make([[1]], dtype)
            reference = weakref.ref(array)
            with contextlib.suppress(ValueError):
                scale.by(array, 2)
            del array
            self.assertIsNone(reference())

    def test_lets_other_threads_run(self) -> None:
        array = make(numpy.ones((1000, 1000)))
        ran = threading.Event()
        go = threading.Event()
        interval = sys.getswitchinterval()
        self.addCleanup(sys.setswitchinterval, interval)
        sys.setswitchinterval(1000)  # so the other thread runs only where the GIL is released
        threading.Thread(target=lambda: go.wait() and ran.set()).start()
        go.set()
        deadline = time.monotonic() + 20
        while not ran.is_set() and time.monotonic() < deadline:
            scale.by(array, 1)
        self.assertTrue(ran.is_set())


class OnGpu(unittest.TestCase):
    def check_order(self) -> None:
        array = make(numpy.zeros((4, 4)))
        for busy in (False, True):  # the first turn loads the kernels, which would wait for the long one
            for call in (lambda: scale.scaled(array, 10), lambda: scale.by(array, 10) or array):
                array *= 0
                if busy:
                    keep_busy()
                array += 1
                self.assertEqual(call().tolist(), [[10] * 4] * 4)

    def test_follows_the_default_stream(self) -> None:
        self.check_order()

    def test_follows_a_side_stream(self) -> None:
        with side_stream():
            self.check_order()

    def test_a_dropped_result_outlasts_the_kernels_that_read_it(self) -> None:
        ones = make(numpy.ones((64, 64)))
        for busy in (False, True):
            result = scale.scaled(ones, 2)
            with side_stream():
                if busy:
                    keep_busy()
                later = result + 1
            del result
            scale.scaled(ones, 7)
            with side_stream():
                self.assertEqual(set(later.flatten().tolist()), {3})


class OnTorch(unittest.TestCase):
    def test_takes_host_and_pinned_tensors(self) -> None:
        for tensor in (library.ones(2, 2), library.ones(2, 2).pin_memory()):
            scale.by(tensor, 2)
            self.assertEqual(scale.scaled(tensor, 2).tolist(), [[4, 4], [4, 4]])


kept: list[Any] = []
if sys.argv[2:] == ["exit"]:
    leave_work_pending()
else:
    cases = {"numpy": ["OnHost"], "torch": ["OnGpu", "OnTorch"], "cupy": ["OnGpu"]}[NAME]
    unittest.main(argv=[sys.argv[0], "--verbose", "Module", *cases])
