"""Lists the calls in ferry's templates that argument-dependent lookup could hand to a function of the user's.

usage: unqualified.py CLANG OPTION...   The options say what to compile.
"""
import pathlib
import re
import subprocess
import sys
from collections.abc import Iterator

tree = pathlib.Path(__file__).resolve().parent.parent

# Their arguments are only ever ferry's own types and numbers, so no other namespace is searched.
HARMLESS = set("""
    lesser greater ceilDiv isBelow flatten unflatten denseStrides checkedProduct fail format check checkLibrary
    fold unfold rawStream shareStart padded
""".split())


def calls(dump: str) -> Iterator[tuple[str, int, int, str]]:
    """Clang leaves out the file and the line of a place where they are those of the one before."""
    file, line = "", 0
    for row in dump.splitlines():
        first = None
        for place in re.finditer(r"(?:([^\s<>,]+|<[\w -]+>):(\d+)|col):(\d+)", row.split("'")[0]):
            if place[1]:
                file, line = file if place[1] == "line" else place[1], int(place[2])
            first = first or (file, line, int(place[3]))
        call = re.search(r"\|-UnresolvedLookupExpr.*\(ADL\) = '(\w+)'", row)  # a last child has no arguments
        if call and first and "include/ferry/" in first[0]:
            yield *first, call[1]


dump = subprocess.run([*sys.argv[1:], "-fsyntax-only", "-Xclang", "-ast-dump", "-Xclang", "-ast-dump-filter=ferry"],
                      capture_output=True, text=True, check=True).stdout
found = sorted({call for call in calls(dump) if call[3] not in HARMLESS and not call[3].startswith("__")})
sys.exit("\n".join(f"{file}:{line}:{column}: qualify the call of {name}" for file, line, column, name in found) or 0)
