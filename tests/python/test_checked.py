import os
import subprocess
import sys

from conftest import needs_compiler

SCRIPT = """
import falx, numpy as np
queue = falx.Queue()
ones = queue.program(source="kernel void ones(global int *y) { y[get_global_id(0)] = 1; }")["ones"]
cells = np.zeros(100, np.int32)
try:
    queue.launch(ones, cells[10:74], global_size=65)
    queue.wait()
except falx.CheckError as error:
    print(error)
assert not cells[74:].any()
queue.launch(ones, cells, global_size=100)
queue.wait()
assert cells.all()
"""


@needs_compiler
def test_a_kernel_is_held_to_the_view_that_it_was_given():
    words, environment = [sys.executable, "-c", SCRIPT], os.environ | {"FALX_CHECK": "1"}
    said = subprocess.check_output(words, env=environment, text=True)
    assert "work-item 64 writes 4 bytes at offset 256 outside the global array 'y'" in said
