// Register instructions of 9201 and 9202 for which no public source describes the result.
#pragma once

#include "davsim/abi.h"

#define DAVSIM_UNMODELED_INTRINSIC(name)                  \
    template <typename... Arguments>                      \
    void name(Arguments&&... /*arguments*/) {             \
        davsim_abort_unsupported("the intrinsic " #name); \
    }
DAVSIM_UNMODELED_INTRINSIC(vcaddv2)
DAVSIM_UNMODELED_INTRINSIC(vcmaxv2)
DAVSIM_UNMODELED_INTRINSIC(vcminv2)
DAVSIM_UNMODELED_INTRINSIC(vcgaddv2)
DAVSIM_UNMODELED_INTRINSIC(vcgmaxv2)
DAVSIM_UNMODELED_INTRINSIC(vcgminv2)
DAVSIM_UNMODELED_INTRINSIC(vcpaddv2)
DAVSIM_UNMODELED_INTRINSIC(vpackv2)
DAVSIM_UNMODELED_INTRINSIC(vselrv2)
#undef DAVSIM_UNMODELED_INTRINSIC
