"""Every C++ block of the manual must stand, but for white space, in a source that CTest runs. Links must resolve."""
import pathlib
import re
import sys

tree = pathlib.Path(__file__).resolve().parent.parent


def squeezed(text):
    return re.sub(r"\s+", "", text)


sources = [squeezed(path.read_text()) for folder in ("docs/code", "example", "test")
           for path in (tree / folder).rglob("*.[ch]pp")]
problems = []
for page in [tree / "README.md", *(tree / "docs").glob("*.md")]:
    text = page.read_text()
    for block in re.findall(r"^```cpp\n(.*?)^```", text, re.M | re.S):
        if not any(squeezed(block) in source for source in sources):
            problems.append(f"{page.name}: no compiled source has the block that starts: {block.splitlines()[0]}")
    prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
    for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
        if not (page.parent / target).exists():
            problems.append(f"{page.name}: the link to {target} is broken")
sys.exit("\n".join(problems) or 0)
