"""Starting ONNX Runtime on a graph."""

from typing import Any

from handlens.support.faults import library


def onnx_session(graph: str | bytes, *, widen: bool = False) -> Any:
    """`graph` is a file or its content. `widen` takes a slower int8 path that cannot saturate."""
    onnxruntime = library("onnxruntime")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # photos run side by side instead
    options.log_severity_level = 4
    options.add_session_config_entry("session.x64quantprecision", str(int(widen)))
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
