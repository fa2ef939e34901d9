from typing import Optional

import numpy as np

__golden__ = {"kernel": {"modulate": "modulate"}}


def modulate(x: np.ndarray, scale: Optional[np.ndarray], shift: Optional[np.ndarray]) -> np.ndarray:
    batches, _, columns = x.shape
    y = x.astype(np.float64)
    if scale is not None:
        y *= 1 + scale.astype(np.float64).reshape(batches, 1, columns)
    if shift is not None:
        y += shift.astype(np.float64).reshape(batches, 1, columns)
    return y
