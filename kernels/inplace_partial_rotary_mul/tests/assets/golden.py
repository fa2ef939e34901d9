import sys
from pathlib import Path
from typing import List

import numpy as np

sys.path.append(str(Path(__file__).parents[3] / "rope_common/tests/assets"))
import rope_reference as rope  # noqa: E402

__golden__ = {"kernel": {"inplace_partial_rotary_mul": "golden"}}


def golden(x: np.ndarray, cos: np.ndarray, sin: np.ndarray, *, rotary_mode: int,
           partial_slice: List[int]) -> np.ndarray:
    columns = rope.rotated_columns(partial_slice)
    y = x.astype(np.float64)
    y[..., columns] = rope.forward(x[..., columns], cos, sin, rotary_mode)
    return y
