// The high-level API.
#pragma once

#include "adv_api/broadcast.h"
#include "adv_api/layout.h"
#include "adv_api/logic.h"
#include "adv_api/math.h"
#include "adv_api/matmul.h"
#include "adv_api/normalize.h"
#include "adv_api/quantize.h"
#include "adv_api/random.h"
#include "adv_api/reduce.h"
#include "adv_api/softmax.h"
#include "adv_api/sort.h"
