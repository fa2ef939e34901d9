// The Ascend C kernel API, as davsim models it.
#pragma once

#include "basic_api/block_sync.h"
#include "basic_api/common.h"
#include "basic_api/data_copy.h"
#include "basic_api/debug.h"
#include "basic_api/queue.h"
#include "basic_api/reg/compute.h"
#include "basic_api/reg/memory.h"
#include "basic_api/sync.h"
#include "basic_api/system.h"
#include "basic_api/tensor.h"
#include "basic_api/tensor/compare.h"
#include "basic_api/tensor/elementwise.h"
#include "basic_api/tensor/gather.h"
#include "basic_api/tensor/reduce.h"
