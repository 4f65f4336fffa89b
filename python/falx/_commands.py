"""Starts the commands that the package carries, or says what they lack."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

HERE = Path(__file__).parent
# The wheel falx-compiler comes first, as it does for the library.
FOLDERS = HERE.parent / "falx_compiler/bin", HERE / "bin"
WHEEL = "the wheel falx-compiler, which has its own LLVM"


def start(name: str, to_build: str, to_run: str) -> NoReturn:
    program = next((folder / name for folder in FOLDERS if (folder / name).exists()), None)
    if not program:
        sys.exit(f"{name}: this package was built without it; install {to_build}, then falx again")
    # With this, the loader only lists the program's libraries.
    listing = os.environ | {"LD_TRACE_LOADED_OBJECTS": "1"}
    libraries = subprocess.run([program], env=listing, capture_output=True).stdout.splitlines()
    if missing := [os.fsdecode(line.split()[0]) for line in libraries if b"=> not found" in line]:
        sys.exit(f"{name}: {', '.join(missing)} was not found; install {to_run}")
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [name, *sys.argv[1:]])


def falx() -> NoReturn:
    start("falx", "libjansson-dev", "libjansson4")


def start_compiler(name: str) -> NoReturn:
    to_build = f"{WHEEL}; or llvm-22-dev, clang-22, lld-22 and libclc-22"
    start(name, to_build, f"clang-22 and lld-22, or {WHEEL}")


def falx_cc() -> NoReturn:
    start_compiler("falx-cc")


def falx_cxx() -> NoReturn:
    start_compiler("falx-c++")
