"""gdb's printers for ferry. Load them with `source` and the path of this file.

They call nothing in the program, so they work on core files too.
"""

from __future__ import annotations

import itertools
import math
import re
import struct
from typing import Iterator

import gdb
import gdb.printing

FERRY = r"ferry::(?:(?!detail::|backend::)\w+::)?"  # with or without the inline namespace
KINDS = ("host", "device", "pinned", "mapped", "managed")  # MemoryKind
MOST_ELEMENTS = 10000  # a front end may ask for all of them
MOST_LABEL_BYTES = 200


def class_name(of: gdb.Type) -> str:
    """The name of a class of ferry without its namespace and arguments, or else nothing."""
    match = re.fullmatch(FERRY + r"(\w+)(<.*>)?", of.strip_typedefs().unqualified().tag or "")
    if match is None:
        return ""
    depth = itertools.accumulate({"<": 1, ">": -1}.get(c, 0) for c in (match[2] or "")[:-1])
    return match[1] if all(depth) else ""  # not a class within one


def numbers(vec: gdb.Value) -> list[int]:
    values = vec["values_"]
    return [int(values[d]) for d in range(values.type.strip_typedefs().range()[1] + 1)]


def braced(values: list[int]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def is_readable(address: int) -> bool:
    """A GPU's memory is often a mapping with no permissions, from which gdb would read zeros."""
    try:
        mappings = gdb.execute("info proc mappings", to_string=True)
    except gdb.error:
        mappings = ""
    for begin, end in re.findall(r"^\s*(0x\w+)\s+(0x\w+)\s+\w+\s+\w+\s+-[-w][-x][ps]", mappings, re.MULTILINE):
        if int(begin, 16) <= address < int(end, 16):
            return False
    try:
        gdb.selected_inferior().read_memory(address, 1)
    except (gdb.error, OverflowError, ValueError):
        return False
    return True


def text_of(string: gdb.Value) -> str:
    """Reads a std::string of libstdc++, which begins with a pointer, and may have no debug information."""
    if "std::__1::" in str(string.type.strip_typedefs()):
        return str(string)[1:-1]
    characters = string.address.cast(gdb.lookup_type("unsigned char").pointer().pointer()).dereference()
    read = (int(characters[i]) for i in range(MOST_LABEL_BYTES))
    return bytes(itertools.takewhile(bool, read)).decode(errors="replace")


class Printer:
    def __init__(self, name: str, value: gdb.Value) -> None:
        self._name = name
        self._value = value

    def to_string(self) -> str:
        try:
            return self._text()
        except gdb.error as error:
            return f"<{self._name}: {error}>"

    def _text(self) -> str:
        raise NotImplementedError


class VecPrinter(Printer):
    def _text(self) -> str:
        return braced(numbers(self._value))


class RangePrinter(Printer):
    def _text(self) -> str:
        return f"Range from {braced(numbers(self._value['begin']))} to {braced(numbers(self._value['end']))}"


class ShortFloatPrinter(Printer):
    def _text(self) -> str:
        bits = int(self._value["bits_"])
        if int(self._value.type.strip_typedefs().template_argument(0)) == 11:
            return f"{struct.unpack('<e', struct.pack('<H', bits))[0]:.5g}"
        return f"{struct.unpack('<f', struct.pack('<I', bits << 16))[0]:.4g}"


class MemoryPrinter(Printer):
    """A span, or anything that has one and an allocation."""

    def __init__(self, name: str, value: gdb.Value) -> None:
        super().__init__(name, value)
        self._span = value if name.endswith("Span") else value["span_"]

    def _text(self) -> str:
        extent, strides = self._layout()
        text = self._name
        if not self._name.endswith("Span"):
            label = self._label()
            accelerator, kind = self._space()
            text += f" {label!r}" if label else ""
            text += " in host memory" if kind == "host" else f" in {kind} memory of {accelerator}"
            text += ","
        text += f" extent {braced(extent)}"
        if 0 not in extent and strides != [math.prod(extent[d + 1 :]) for d in range(len(extent))]:
            text += f", strides {braced(strides)}"
        obstacle = self._obstacle()
        return f"{text}, {obstacle}" if obstacle else text

    def children(self) -> Iterator[tuple[str, gdb.Value | str]]:
        try:
            if self._obstacle():
                return
            extent, strides = self._layout()
        except gdb.error:
            return  # to_string has said why
        data = self._span["data_"]
        for number in range(math.prod(extent)):
            if number == MOST_ELEMENTS:
                yield "...", "..."
                return
            position = [number // math.prod(extent[d + 1 :]) % extent[d] for d in range(len(extent))]
            try:
                element = (data + sum(i * stride for i, stride in zip(position, strides))).dereference()
                element.fetch_lazy()
            except gdb.error as error:
                yield str(position), f"<{error}>"
                return
            yield str(position), element

    def display_hint(self) -> str | None:
        return "array" if int(self._span.type.strip_typedefs().template_argument(1)) == 1 else None

    def _layout(self) -> tuple[list[int], list[int]]:
        return numbers(self._span["extent_"]), numbers(self._span["strides_"])

    def _obstacle(self) -> str:
        """Why there are no elements to show, or else nothing."""
        extent, strides = self._layout()
        reach = sum(abs(length - 1) * abs(stride) for length, stride in zip(extent, strides))
        if min(extent) == 0:
            return "empty"
        if min(extent) < 0 or math.prod(extent) >= 2**63 or reach >= 2**56:
            return "not valid"
        address = int(self._span["data_"])
        on_device = False
        if not self._name.endswith("Span"):
            accelerator, kind = self._space()
            on_device = kind == "device" and accelerator != "Checked"
        return f"at {address:#x}, which the host cannot read" if on_device or not is_readable(address) else ""

    def _label(self) -> str:
        try:
            return text_of(self._value["allocation_"]["label"])
        except gdb.error:
            return ""  # it has no allocation, or one that has ended

    def _space(self) -> tuple[str, str]:
        """The accelerator, and the kind of memory."""
        view = self._value.type.strip_typedefs()
        while not class_name(view).endswith("View"):
            view = view.fields()[0].type.strip_typedefs()
        space = view.template_argument(2).strip_typedefs()
        if class_name(space) == "HostMemory":
            return "Host", "host"
        owner = space.template_argument(0)
        kind = int(space.template_argument(1))
        if KINDS[kind] == "device":  # which only means that the device reaches it
            try:
                actual = int(self._value["allocation_"]["place"]["kind"])
                kind = actual if 2 <= actual < len(KINDS) else kind
            except gdb.error:
                pass  # it has no allocation, as in a kernel
        return class_name(owner) or str(owner), KINDS[kind]


PRINTERS: dict[str, type[Printer]] = {
    "Vec": VecPrinter,
    "Range": RangePrinter,
    "ShortFloat": ShortFloatPrinter,
    **{form + name: MemoryPrinter for form in ("", "Strided") for name in ("Span", "View", "Buffer", "Array")},
}


class Lookup(gdb.printing.PrettyPrinter):
    def __call__(self, value: gdb.Value) -> Printer | None:
        name = class_name(value.type)
        try:
            return PRINTERS[name](name, value) if name in PRINTERS else None
        except gdb.error:
            return None  # the debug information only declares the class


gdb.printing.register_pretty_printer(None, Lookup("ferry"), replace=True)
