from typing import List

import numpy as np

__golden__ = {"kernel": {"bag_sum": "bag_sum"}}


def bag_sum(weight: np.ndarray, indices: np.ndarray, offsets: np.ndarray, factors: np.ndarray, *,
            include_last_offset: bool, padding_idx: int) -> List[np.ndarray]:
    bag_of = np.searchsorted(offsets, np.arange(len(indices)), side="right") - 1
    members = (bag_of == np.arange(len(offsets) - include_last_offset)[:, None]) & (indices != padding_idx)
    return [(members * factors.astype(np.float64)) @ weight[indices], members.sum(axis=1)]
