// The libdavsim functions, other than the ACL runtime, that an executable built by `davsim cc` calls.
#pragma once

#include "davsim/abi.h"

namespace davsim {

/// The compiler options that affect how a kernel runs.
struct BuildOptions {
    bool auto_sync;
    bool flushes_cache;
    bool keeps_simd_subnormals;
    bool keeps_simt_subnormals;
};

}  // namespace davsim

extern "C" {

/// Each object file calls this before any of its other code runs. `options` is null for the object files of a unit
/// test.
void davsim_start(const char* soc, const davsim::BuildOptions* options);
/// Names, for the report, the checkout that an object file was compiled against.
void davsim_set_devkit(const char* checkout);

void* davsim_test_allocate(uint64_t byte_count);
void davsim_test_free(void* pointer);
/// Returns the error message of a failed launch, or null. Unlike `<<<>>>`, it also returns if the kernel hangs.
const char* davsim_test_launch(const char* kernel, uint64_t block_count, davsim::BlockFunction function,
                               const void* closure, davsim::BuildOptions options);
}
