"""The checked mode and gdb on a SYCL program."""

from pathlib import Path

import pytest
from conftest import BIN, IS_SANITISED, call, debug, needs_compiler

pytestmark = [
    needs_compiler,
    pytest.mark.skipif(IS_SANITISED, reason="a program would have to be sanitised too"),
]
SOURCE = Path(__file__).with_name("planted.cpp")
CHECKED = {"FALX_CHECK": "1"}
# What a finding says, and the array that it names if the program was built with -g.
FINDINGS = {
    "local": ("writes 4 bytes at offset 64 outside {} local array{}, which has 64", "tile"),
    "usm": (
        "(1, 31) (local id (0, 15)) writes 4 bytes at offset 256 outside {} global array{}",
        "data",
    ),
    "buffer": ("offset 256 outside {} global array{}, which has 256 bytes", "out"),
    "private": ("offset 16 outside {} private array{}, which has 16 bytes", "few"),
    "freed": ("{} global array{}, which had 256 bytes and has been freed", "data"),
    "race": ("{} local array{}, which has 64 bytes, in a race with", "tile"),
    "group": ("a barrier that only 15 of its group's 16 work-items reach", ""),
}


def line_of(bug):
    lines = SOURCE.read_text().splitlines()
    return next(
        n
        for n, line in enumerate(lines, 1)
        if bug in line.partition("; ")[2].partition("//")[2].split()
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    for name, flags in {
        "plain": ["-O2"],
        "lines": ["-O2", "-g"],
        "variables": ["-O0", "-g"],
    }.items():
        call(BIN / "falx-c++", SOURCE, *flags, "-o", folder / name)
    return folder


@pytest.mark.parametrize("build", ["plain", "lines", "variables"])
def test_planted_bugs_are_found_without_building_again(built, build):
    assert call(built / build, "none", env=CHECKED).stdout == "62\n"
    for bug, (words, array) in FINDINGS.items():
        message = call(built / build, bug, env=CHECKED, status=1).stdout
        assert message.startswith("kernel '")
        assert "planted'" in message
        assert f"planted.cpp:{line_of(bug)}" in message
        named = ("a", "") if build == "plain" else ("the", f" '{array}'")
        assert words.format(*named) in message


def test_gdb_stops_at_a_line(built):
    line = line_of("buffer")
    said = debug([built / "lines", "none"], f"break planted.cpp:{line}", "run", "backtrace")
    assert "falx.kernel." in said
    assert f"planted.cpp:{line}\n" in said


def test_gdb_shows_variables_captures_and_ids(built):
    stop = f"break planted.cpp:{line_of('buffer')} -force-condition if work_item.global_id[1] == 17"
    said = debug(
        [built / "variables", "none"], f"{stop} && i < 32", "run", "info locals", "print data[i]"
    )
    assert "{global_id = {0, 17, 0}, local_id = {0, 1, 0}, group_id = {0, 1, 0}}" in said
    for shown in ["lane = 1", "few = {1, 2, 3, 17}", "sum = 62", "$1 = 62"]:
        assert shown in said.splitlines()
