// The fields of the tiling structs in the kernel_tiling.h that davsim generates from a checkout.
#pragma once

#include <cstdint>

#define DAVSIM_TILING_DATA_FIELD_DEF(Type, name) Type name = {}
#define DAVSIM_TILING_DATA_FIELD_DEF_ARR(Type, count, name) Type name[count] = {}
#define DAVSIM_TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name
