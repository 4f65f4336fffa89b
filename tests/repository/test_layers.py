"""The lint's check of the layers, on a small project with planted faults."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/layers.py"
PICTURE = """```layers
src/             a description, such as low/ or main.c
  low/
  left/  right/  two peers
  main.c
```"""
SOUND = {
    "docs/design.md": PICTURE,
    "src/low/low.h": "int low(void);",
    "src/low/low.c": '#include "low.h"\nint low(void) { return 1; }',
    "src/left/left.h": '#include "low/low.h"',
    "src/right/right.h": "#include <low/low.h>",
    "src/main.c": '#include "left/left.h"\nint top(void) { return low(); }',
    "tests/one/one.h": '#include "../two/two.h"',
    "tests/two/two.h": '#include "left/left.h"',
}


def check(root, changes):
    files = SOUND | changes
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    units = [
        {
            "directory": str(root),
            "file": str(root / name),
            "command": f"cc -Isrc -o {n}.o -c {name}",
        }
        for n, name in enumerate(files)
        if name.endswith(".c")
    ]
    for command in ["git init -q", *(unit["command"] for unit in units)]:
        subprocess.run(command.split(), cwd=root, check=True)
    (root / "compile_commands.json").write_text(json.dumps(units))
    return subprocess.run([sys.executable, SCRIPT, "."], cwd=root, capture_output=True, text=True)


def test_a_sound_project_passes(tmp_path):
    result = check(tmp_path, {})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"src/low/up.h": '#include "left/left.h"'}, "src/low/up.h: includes src/left/left.h"),
        ({"src/low/up.h": '# include "../left/left.h"'}, "src/low/up.h: includes src/left/left.h"),
        ({"src/left/peer.h": '#include "right/right.h"'}, "peer.h: includes src/right/right.h"),
        ({"src/right/right.h": '#include "tests/two/two.h"'}, "includes tests/two/two.h"),
        (
            {"src/low/up.c": "int top(void); int up(void) { return top(); }"},
            "uses top of src/main.c",
        ),
        ({"tests/two/back.h": '#include "../one/one.h"'}, "these folders form a loop: tests/"),
        ({"src/new/new.h": ""}, "src/new: is missing from the picture"),
        ({"docs/design.md": PICTURE.replace("  low/\n", "  low/ gone/\n")}, "src/gone: is in the"),
        ({f"src/low/{n}.h": "" for n in range(23)}, "src/low: has 25 files"),
    ],
)
def test_a_planted_fault_is_named(tmp_path, changes, problem):
    result = check(tmp_path, changes)
    assert result.returncode == 1
    assert problem in result.stderr
