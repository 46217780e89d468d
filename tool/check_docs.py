"""Checks the manual against the tree.

Each ```cpp block must stand, but for white space, in a source that CTest runs; other projects' code is fenced as
```c++. Each link must lead to a file, and to a heading where it names one. Each message in the first column of
docs/troubleshooting.md must stand in the headers or the CMake files, where … is a part that varies.
"""
import pathlib
import re
import sys
from collections.abc import Iterator

tree = pathlib.Path(__file__).resolve().parent.parent


def squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text)


def texts(pattern: str, *folders: str) -> list[str]:
    return [path.read_text() for folder in folders for path in (tree / folder).rglob(pattern)]


def without_blocks(page: pathlib.Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page: pathlib.Path) -> set[str]:
    """The names that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def uncompiled_blocks(page: pathlib.Path, sources: list[str]) -> Iterator[str]:
    for block in re.findall(r"^```cpp\n(.*?)^```", page.read_text(), re.M | re.S):
        if not any(squeezed(block) in source for source in sources):
            yield f"{page.name}: no compiled source has the block that starts: {block.splitlines()[0]}"


def broken_links(page: pathlib.Path) -> Iterator[str]:
    prose = re.sub(r"`[^`]*`", "", without_blocks(page))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        if not target.exists():
            yield f"{page.name}: the link to {name} is broken"
        elif anchor and anchor not in anchors(target):
            yield f"{page.name}: {target.name} has no heading for #{anchor}"


def outdated_messages(page: pathlib.Path) -> Iterator[str]:
    # A long message is several literals in a row, in a macro with a backslash between them.
    sources = [re.sub(r'"[\s\\]+"', "", text) for text in texts("*.hpp", "include") + texts("*.cmake", "cmake")]
    cells = re.findall(r"^\| (`.*?) \| ", page.read_text(), re.M)
    if not cells:
        yield f"{page.name}: no message was found"
    for message in re.findall(r"`([^`]*)`", " ".join(cells)):
        pattern = re.compile(".*".join(re.escape(part.strip()) for part in message.split("…")))
        if not any(pattern.search(source) for source in sources):
            yield f"{page.name}: no source has the message: {message}"


compiled = [squeezed(text) for text in texts("*.[ch]pp", "docs/code", "example", "test")]
problems = list(outdated_messages(tree / "docs/troubleshooting.md"))
for path in [*tree.glob("*.md"), *(tree / "docs").glob("*.md")]:
    problems += [*uncompiled_blocks(path, compiled), *broken_links(path)]
sys.exit("\n".join(problems) or 0)
