"""The array type in which searches hold features and scores."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
