"""Runs the programs of the README and the manual, so that they stay true."""

import re
import shutil
import sys

import pytest
from conftest import ROOT, needs_compiler, run

PROGRAMS = [
    pytest.param(program, id=f"{page}:{number}")
    for page in ("README.md", "docs/graphs.md", "docs/python.md", "docs/timing.md")
    for number, program in enumerate(
        re.findall(r"^```python\n(import .*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    )
]


@needs_compiler
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_of_the_manual_runs(program):
    variables = {"ONEAPI_DEVICE_SELECTOR": "native_cpu"}
    if "import torch" in program:
        if not pytest.importorskip("torch").cuda.is_available():
            pytest.skip("PyTorch sees no GPU")
        variables = {}
    shutil.copytree(ROOT / "examples/kernels", "examples/kernels")
    assert run([sys.executable, "-c", program], **variables).stdout
