// A host header from which davsim generates kernel_tiling.h.
#pragma once

BEGIN_TILING_DATA_DEF(MiniatureTiling)
TILING_DATA_FIELD_DEF(uint32_t, count);
TILING_DATA_FIELD_DEF_ARR(uint8_t, 12, reserved);
END_TILING_DATA_DEF;
