"""Opening ONNX graphs: on one core, and with no telemetry."""

import os
from pathlib import Path
from typing import Any


def open_network(graph: Path) -> Any:
    """A session of ONNX Runtime, which threads may share."""
    # Else merely loading it makes a device identifier, and queues an event for Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows has a second channel
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for each shape of input
    options.enable_cpu_mem_arena = False  # later stages reuse what a look has freed
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
