import sys
from pathlib import Path
from typing import List, Optional

import numpy as np

sys.path.append(str(Path(__file__).parents[3] / "rope_common/tests/assets"))
import rope_reference as rope  # noqa: E402

__golden__ = {"kernel": {"rotary_position_embedding_grad": "golden"}}


def golden(dy: np.ndarray, cos: np.ndarray, sin: np.ndarray, x: Optional[np.ndarray], *, mode: int) -> List[np.ndarray]:
    dx = rope.backward(dy, cos, sin, mode)
    if x is None:
        return [dx, np.empty(0), np.empty(0)]
    sizes = (1,) * (dy.ndim - cos.ndim) + cos.shape
    broadcast = tuple(axis for axis, size in enumerate(sizes) if size == 1)
    return [dx] + [(dy.astype(np.float64) * term).sum(broadcast).reshape(cos.shape) for term in rope.terms(x, mode)]
