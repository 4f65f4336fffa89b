"""Holds the code to the picture of the layers in docs/design.md.

A file may include, and link to, only its own folder and what the picture shows on an earlier line.
Folders that it leaves out, such as the tests', must still form no loop. Run it from the root.
"""

import argparse
import collections
import graphlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

FULL_FOLDER = 24
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cl"}

Use = tuple[Path, Path, str]  # the user, what it uses, and how


def read_picture() -> dict[Path, int]:
    """The line of each folder and file. Indented names lie in the folder that heads them."""
    picture = Path("docs/design.md").read_text().split("```layers\n")[1].split("```")[0]
    lines: dict[Path, int] = {}
    heads: dict[int, Path] = {}
    for number, line in enumerate(picture.splitlines()):
        if names := re.match(r"( *)((?:\S+(?:/|\.[ch](?:pp)?)(?: +|$))+)", line):
            depth = len(names[1])
            heads = {at: head for at, head in heads.items() if at < depth}
            within = heads[max(heads)] if heads else Path()
            for name in names[2].split():
                lines[within / name] = number
                heads[depth] = within / name
    return lines


def includes(sources: set[Path]) -> Iterator[Use]:
    for source in sorted(sources):
        for quote, name in re.findall(r'^\s*#\s*include (["<])(.+?)[">]', source.read_text(), re.M):
            beside = source.parents if quote == '"' else ()
            folders = (*beside, Path("src"), Path("include"))
            found = (Path(os.path.normpath(folder / name)) for folder in folders)
            if header := next((path for path in found if path in sources), None):
                yield source, header, "includes"


def references(build: Path, sources: set[Path]) -> Iterator[Use]:
    """A header can declare what a later layer defines, so this asks the object files too."""
    defined: dict[str, Path] = {}
    wanted: set[tuple[Path, str]] = set()
    for unit in json.loads((build / "compile_commands.json").read_text()):
        source = Path(os.path.relpath(unit["file"]))
        if source in sources:
            built = Path(unit["directory"], re.findall(r" -o (\S+)", unit["command"])[0])
            for symbol in subprocess.check_output(["nm", "-gP", built], text=True).splitlines():
                name, kind = symbol.split()[:2]
                if kind == "U":
                    wanted.add((source, name))
                else:
                    defined[name] = source
    for source, name in sorted(wanted):
        if name in defined:
            yield source, defined[name], f"uses {name} of"


def find_problems(lines: dict[Path, int], build: Path | None) -> Iterator[str]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = map(Path, subprocess.check_output(listing, text=True).split("\0"))
    sources = {path for path in listed if path.suffix in SUFFIXES and path.exists()}
    roots = {path.parts[0] for path in lines}
    layer = {path: path if path in lines else path.parent for path in sources}
    layered = {path for path in sources if path.parts[0] in roots}

    yield from (f"{path}: is in the picture, but not here" for path in lines if not path.exists())
    for folder, count in collections.Counter(layer[path] for path in layered).items():
        if folder not in lines:
            yield f"{folder}: is missing from the picture"
        if count > FULL_FOLDER:
            yield f"{folder}: has {count} files; split it into layers"

    needs = collections.defaultdict(set)
    for user, used, how in (*includes(sources), *(references(build, layered) if build else ())):
        own, other = layer[user], layer[used]
        if own != other:
            needs[own].add(other)
            if user in layered and lines.get(other, sys.maxsize) >= lines.get(own, 0):
                yield f"{user}: {how} {used}, which is not in an earlier layer"
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as loop:
        yield f"these folders form a loop: {', '.join(map(str, loop.args[1]))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", type=Path, help="a built folder, to check links too")
    options = parser.parse_args()
    if problems := sorted(find_problems(read_picture(), options.build)):
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
