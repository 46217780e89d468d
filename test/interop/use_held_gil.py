"""A tensor's deleter takes the GIL. That must not deadlock a wait which holds it, leak the array, or spoil the exit."""
import faulthandler
import threading
import time
import weakref
from typing import Any

import held_gil
import numpy

faulthandler.dump_traceback_later(60, exit=True)


def use_and_drop() -> weakref.ref[Any]:
    array = numpy.zeros(1, dtype="float32")
    held_gil.start(array.__dlpack__())
    held_gil.finish()
    assert array[0] == 1
    return weakref.ref(array)


reference = use_and_drop()
while reference() is not None:
    time.sleep(0)  # Python looks for pending calls when it takes the GIL

# While the main thread is blocked, arrays must not pile up.
alive: list[int] = []
thread = threading.Thread(target=lambda: alive.append(sum(r() is not None for r in [use_and_drop() for _ in range(20)])))
thread.start()
thread.join()
assert alive[0] <= 1, alive

held_gil.start(numpy.zeros(1, dtype="float32").__dlpack__())
held_gil.finish_after_python()
