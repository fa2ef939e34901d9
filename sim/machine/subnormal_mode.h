#pragma once

namespace davsim::machine {

/// What `--cce-ftz` and `--cce-use-fast-math` select for the operations that flush subnormals by default.
struct SubnormalMode {
    bool keeps_in_simd = false;
    bool keeps_in_simt = false;
};

}  // namespace davsim::machine
