// For the tests of the SIMT checks.
#pragma once

#include "../../simt/launch.h"

/// Defines `main`, and starts the body of a host function. `out` is 8192 zeros in GM, which the host reads afterwards.
#define TEST_SIMT()                                 \
    void run_body(int* out);                        \
    int main() {                                    \
        int* const out = allocate_zeros<int>(8192); \
        run_body(out);                              \
        copy_to_host(out, 8192);                    \
    }                                               \
    void run_body(int* out)
