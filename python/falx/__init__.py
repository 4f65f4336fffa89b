"""Run kernels on CPUs and GPUs, and time them with reusable events."""

# Nothing else is imported, so that this takes about a millisecond.
from ._falx import (
    Annotation,
    ArgumentError,
    Array,
    BuildError,
    CheckError,
    Context,
    Device,
    DeviceLostError,
    DriverError,
    Error,
    Event,
    FileError,
    Graph,
    InvalidError,
    Kernel,
    KernelNotSupportedError,
    LocalMemory,
    NotFoundError,
    NotSupportedError,
    OutOfMemoryError,
    Param,
    Platform,
    Pool,
    Program,
    Queue,
    RangeError,
    Timer,
    Times,
    Timing,
    WaitTimeoutError,
    __version__,
    device,
    devices,
    platforms,
    trace_start,
    trace_stop,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike

    from ._accumulator import AccumulatingTimer
    from ._bench import Measurement, bench
else:

    def __getattr__(name: str) -> object:
        if name not in ("AccumulatingTimer", "Measurement", "bench"):
            raise AttributeError(f"module 'falx' has no attribute {name!r}")
        from . import _accumulator, _bench

        return getattr(_accumulator if name == "AccumulatingTimer" else _bench, name)


__all__ = [
    "AccumulatingTimer",
    "Annotation",
    "ArgumentError",
    "Array",
    "BuildError",
    "CheckError",
    "Context",
    "Device",
    "DeviceLostError",
    "DriverError",
    "Error",
    "Event",
    "FileError",
    "Graph",
    "InvalidError",
    "Kernel",
    "KernelNotSupportedError",
    "LocalMemory",
    "Measurement",
    "NotFoundError",
    "NotSupportedError",
    "OutOfMemoryError",
    "Param",
    "Platform",
    "Pool",
    "Program",
    "Queue",
    "RangeError",
    "Timer",
    "Times",
    "Timing",
    "WaitTimeoutError",
    "__version__",
    "bench",
    "device",
    "devices",
    "platforms",
    "trace",
    "trace_start",
    "trace_stop",
]


class trace:
    """Writes every command of a `with` block into a file that Perfetto opens."""

    def __init__(self, path: "str | bytes | PathLike[str]") -> None:
        self._path = path

    def __enter__(self) -> None:
        trace_start(self._path)

    def __exit__(self, *details: object) -> None:
        trace_stop()
