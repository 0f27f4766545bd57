"""The only place that imports OpenVINO, which reports its use to its maker unless stopped first."""

import sys

sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # OpenVINO then uses its own stub

import openvino  # noqa: E402

__all__ = ["openvino"]
