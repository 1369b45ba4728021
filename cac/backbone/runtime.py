"""How every ONNX graph is run: on the CPU, with the same bits for any number of threads."""

from typing import Any

from cac.threads import core_count

_MOST_THREADS = 8


def open_session(graph: bytes) -> Any:
    """A session of ONNX Runtime, which threads may share."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(core_count(), _MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it would keep a plan for each shape of input
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
