// A miniature Ascend C library for the tests of --devkit. It has the names that davsim hooks, and none of davsim's
// checks. It is written for these tests, and is not part of asc-devkit.
#pragma once

#include "dav_3510/calls.h"
#include "dav_3510/pipe.h"
#include "kernel_tiling/kernel_tiling.h"
