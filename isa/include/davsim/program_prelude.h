// Precompiled once per architecture and included before every program. Parsing the standard library would otherwise
// dominate the compile time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

// The vendor compiles a program twice, for the host and for the device. davsim compiles it once, with the device's
// macros. The build of an operator or of its unit test defines neither this macro nor __NPU_HOST__.
#ifndef DAVSIM_UNIT_TEST
#define __NPU_DEVICE__ 1
#endif
