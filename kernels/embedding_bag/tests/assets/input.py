from typing import List, Optional

import numpy as np

__input__ = {"kernel": {"embedding_bag": "repair"}}


def repair(weight: np.ndarray, indices: np.ndarray, offsets: np.ndarray, per_sample_weights: Optional[np.ndarray], *,
           include_last_offset: bool) -> List[Optional[np.ndarray]]:
    """Makes random indices name rows of the weight, and random offsets cut them into bags."""
    offsets = np.sort(np.random.randint(0, len(indices) + 1, offsets.shape))
    if include_last_offset:
        offsets[-1:] = len(indices)
    offsets[:1] = 0
    return [weight, indices % len(weight), offsets, per_sample_weights]
