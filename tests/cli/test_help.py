"""What helps a person: suggestions, progress, the log, the man pages and completion."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from conftest import (
    BIN,
    EXAMPLES,
    KERNELS,
    STAND_IN,
    assert_refused,
    call,
    falx,
    falx_cc,
    needs_compiler,
)

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = ["ls", "run", "check", "bench", "trace", "cache"]
STORE = ["run", KERNELS, "--kernel", "store"]


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        (["chekc"], "check"),
        (["version"], "--version"),
        (["run", "--repaet=3"], "--repeat"),
        (["run", "-device", "cpu"], "--device"),
        (["run", "--devic", "cpu"], "--device"),
        (["cache", "claer"], "clear"),
        (["trace", "sumary", "t.json"], "summary"),
        (["run", KERNELS, "--kernel", "Saxpi"], "saxpy"),
        ([*STORE, "out=zeros:1", "valeu=1"], "value"),
        ([*STORE, "--device", "cdua:0"], "cuda"),
        ([*STORE, "--device", "gup"], "gpu"),
    ],
)
def test_a_slip_gets_a_suggestion(words, meant):
    assert_refused(words, f"(did you mean {meant}?)")


@pytest.mark.parametrize("words", [["x"], ["run", KERNELS, "--kernel", "q" * 500], [*STORE, "z=1"]])
def test_something_else_gets_none(words):
    assert "did you mean" not in falx(*words, status=2).stderr


@needs_compiler
def test_the_compiler_suggests_too():
    assert_refused(["k.cl", "--target", "sprv"], "(did you mean spirv?)", run=falx_cc)
    assert_refused(["k.cl", "--vectorize=never"], "(did you mean --vectorise?)", run=falx_cc)


def test_progress_shows_on_a_terminal_alone_and_is_wiped():
    words = [*STORE, "out=zeros:64", "value=1", "--tune"]
    assert falx(*words).stderr == ""
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(
        [BIN / "falx", *words], stderr=theirs, stdout=subprocess.PIPE, env=env, check=True
    )
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    assert b"trying groups of 16" in shown
    assert shown.endswith(b"\r\x1b[Kend")


@needs_compiler
def test_the_log_names_libraries_devices_and_cache_entries():
    words = ["run", EXAMPLES / "saxpy.cl", "--device", "cpu", "a=1", "x=zeros:1", "y=zeros:1"]
    env = {"FALX_LOG": "debug", "FALX_CACHE_DIR": str(Path("cache").resolve())}
    cold, warm = (falx(*words, env=env).stderr for _ in range(2))
    (entry,) = Path("cache").resolve().iterdir()
    assert all(
        part in cold for part in ("cache miss", "falx-cc for the target", f"stored: {entry}")
    )
    assert all(part in warm for part in (f"cache hit: {entry}", "picks native_cpu:0"))
    listing = falx("ls", env=STAND_IN | env).stderr
    assert f"is {STAND_IN['LD_LIBRARY_PATH']}/libcuda.so.1" in listing
    assert "device cuda:0" in listing


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]+", text))


def man_page(name):
    done = call("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", ROOT / f"man/{name}.1")
    assert done.stderr == ""
    return done.stdout


@needs_compiler
def test_the_man_pages_and_the_manual_have_the_options_of_the_help():
    assert re.findall(r"^  (\w+)  ", falx("--help").stdout, re.MULTILINE) == COMMANDS
    helps = "".join(falx(*words, "--help").stdout for words in [[], *([c] for c in COMMANDS)])
    assert options_in(man_page("falx")) == options_in(helps)
    assert options_in(man_page("falx-cc")) == options_in(falx_cc("--help").stdout)
    assert options_in(man_page("falx-c++")) == options_in(call(BIN / "falx-c++", "--help").stdout)
    manual = options_in((ROOT / "docs/cli.md").read_text())
    assert manual == options_in(helps + falx_cc("--help").stdout)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("falx ", COMMANDS),
        ("falx c", ["cache", "check"]),
        ("falx trace ", ["merge", "summary"]),
        ("falx run k.cl --loc", ["--local", "--local-bytes"]),
        ("falx run k.cl --tune ", []),
        ("falx check --device nat", ["native_cpu:0"]),
        ("falx check --device=native_cpu:", ["0"]),
        ("falx-cc k.cl --target s", ["spirv"]),
        ("falx-cc --e", ["--embed", "--explain"]),
    ],
)
@needs_compiler
def test_completion(line, expected):
    script = '. "$1"; COMP_LINE=$2 COMP_POINT=${#2} _falx "${2%% *}"; echo "${COMPREPLY[@]}"'
    env = {"PATH": f"{BIN}:{os.environ['PATH']}"}
    done = call("bash", "-c", script, "bash", ROOT / "completions/falx.bash", line, env=env)
    assert sorted(done.stdout.split()) == sorted(expected)
