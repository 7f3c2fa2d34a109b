"""The int8 backend: ONNX Runtime on a CPU, used only where a trial shows it right and faster."""
