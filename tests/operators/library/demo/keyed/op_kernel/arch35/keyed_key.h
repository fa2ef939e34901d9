#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct KeyedPart {
    int8_t small;
    double real;
};

struct KeyedData {
    uint32_t count;
    KeyedPart parts[2];
};

#define WIDE 40

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(width, ASCENDC_TPL_UI_LIST, 5, WIDE, NOT_DEFINED),
                                     ASCENDC_TPL_BOOL_SEL(twice, 1), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT64),
                                     ASCENDC_TPL_TILING_STRUCT_SEL(KeyedData)));
ASCENDC_TPL_ARGS_DECL(Keyed, ASCENDC_TPL_UINT_DECL(width, 3, ASCENDC_TPL_UI_MIX, 1, 4, 6, WIDE),
                      ASCENDC_TPL_BOOL_DECL(twice, 0, 1), ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_INT64));
