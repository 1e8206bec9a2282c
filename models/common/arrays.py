"""NumPy array types for annotations. Docstrings give each array's shape, and its precision where that matters."""

import numpy as np
from numpy.typing import NDArray

type BoolArray = NDArray[np.bool_]
type FloatArray = NDArray[np.floating]
type IntArray = NDArray[np.integer]
# 64-bit feature hashes. Arithmetic on them wraps around.
type HashArray = NDArray[np.uint64]
