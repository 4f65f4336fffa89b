"""For a package that was built without its commands: bundles work, and errors give the way out."""

import array
import os
import subprocess

import falx

queue, out = falx.Queue("native_cpu"), array.array("i", [0])
queue.launch(queue.program(path=os.environ["FALX_TEST_BUNDLE"])["store"], out, 7, global_size=1)
queue.wait()
assert out[0] == 7

source = "kernel void nothing(void) {}"
assert "nothing" in falx.Queue("opencl").program(source=source)
message = ""
try:
    queue.program(source=source)
except falx.Error as error:
    message = str(error)
assert "falx-compiler" in message, message

needs = {"falx-cc": "clang-22", "falx-c++": "falx-compiler", "falx": "libjansson"}
for command, package in needs.items():
    done = subprocess.run([command, "--help"], capture_output=True, text=True)
    assert done.returncode == 1
    assert package in done.stderr, done.stderr
