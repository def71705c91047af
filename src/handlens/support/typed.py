"""Names for the types that recur in signatures."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Pixels = NDArray[np.uint8]
type Mask = NDArray[np.bool_]
type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type PathLike = str | os.PathLike[str]
