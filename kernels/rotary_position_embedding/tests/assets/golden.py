import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[3] / "rope_common/tests/assets"))
import rope_reference as rope  # noqa: E402

__golden__ = {"kernel": {"rotary_position_embedding": "golden"}}


def golden(x: np.ndarray, cos: np.ndarray, sin: np.ndarray, *, mode: int) -> np.ndarray:
    return rope.forward(x, cos, sin, mode)
