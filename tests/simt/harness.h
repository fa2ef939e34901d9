// For programs that compare the results of SIMT threads with references on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "../support/named_checks.h"
#include "launch.h"
