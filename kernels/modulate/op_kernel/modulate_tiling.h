// What the host tells the kernel: the tiling data, and a tiling key that picks the kernel's template arguments.
#pragma once

#include <cstdint>

#include "ascendc/host_api/tiling/template_argument.h"

struct ModulateTiling {
    int64_t batches;
    int64_t rows;  ///< of one batch
    int64_t columns;
    uint32_t tileRows;
    uint32_t tileColumns;
};

ASCENDC_TPL_ARGS_DECL(Modulate, ASCENDC_TPL_BOOL_DECL(hasScale, 0, 1), ASCENDC_TPL_BOOL_DECL(hasShift, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(hasScale, 0, 1), ASCENDC_TPL_BOOL_SEL(hasShift, 0, 1)));
