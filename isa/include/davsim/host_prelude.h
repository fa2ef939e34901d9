// Precompiled and included before each host source of an operator. These sources rely on the standard headers that the
// vendor's headers include transitively, and on the names that those import into the global namespace.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "host_api/op_def.h"
#include "host_api/runtime.h"
#include "host_api/tiling_data.h"

namespace AscendC {}

// Some sources use these without including <climits>, and others declare constants of the same names in their own
// namespaces. Macros would break the latter.
constexpr int CHAR_BIT = 8;
constexpr int PATH_MAX = 4096;
#define DAVSIM_LIMITS(PREFIX, Type)                                         \
    constexpr auto PREFIX##_MIN = +std::numeric_limits<signed Type>::min(); \
    constexpr auto PREFIX##_MAX = +std::numeric_limits<signed Type>::max(); \
    constexpr auto U##PREFIX##_MAX = +std::numeric_limits<unsigned Type>::max();
DAVSIM_LIMITS(CHAR, char)
DAVSIM_LIMITS(SHRT, short)
DAVSIM_LIMITS(INT, int)
DAVSIM_LIMITS(LONG, long)
DAVSIM_LIMITS(LLONG, long long)
#undef DAVSIM_LIMITS

using std::map;
using std::string;
using std::vector;
