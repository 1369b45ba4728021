"""How every ONNX graph is run: on the CPU, and with no telemetry."""

from pathlib import Path
from typing import Any


def open_session(graph: Path | bytes, threads: int = 1) -> Any:
    """A session of ONNX Runtime, which callers on any thread may share.

    With more `threads`, matrix products keep their bits, but sums along an axis may not.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it would keep a plan for each shape of input
    options.enable_cpu_mem_arena = False  # later stages reuse what a look has freed
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
