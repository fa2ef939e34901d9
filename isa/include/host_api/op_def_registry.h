// Kernel unit tests include this header without using it. There the DT_* names are macros, which conflict with the host
// API.
#pragma once

#ifndef DT_FLOAT
#include "host_api/graph_tensor.h"
#include "host_api/op_def.h"
#endif
