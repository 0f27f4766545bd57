"""Names for the arrays that pass between the imaging steps."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's stubs return arrays of unknown type, so these names document and do not constrain.
Pixels = NDArray[Any]  # uint8, height x width x RGB
Mask = NDArray[Any]  # uint8, height x width, 0 or 1
Floats = NDArray[Any]
