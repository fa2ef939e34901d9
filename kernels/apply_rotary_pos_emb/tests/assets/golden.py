import sys
from pathlib import Path
from typing import List

import numpy as np

sys.path.append(str(Path(__file__).parents[3] / "rope_common/tests/assets"))
import rope_reference as rope  # noqa: E402

__golden__ = {"kernel": {"apply_rotary_pos_emb": "golden"}}


def golden(query: np.ndarray, key: np.ndarray, cos: np.ndarray, sin: np.ndarray, *,
           rotary_mode: str) -> List[np.ndarray]:
    return [rope.forward(x, cos, sin, rope.MODES.index(rotary_mode)) for x in (query, key)]
