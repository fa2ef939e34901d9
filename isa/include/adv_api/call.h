// Code shared by the high-level calls: optional arguments and scratch memory.
#pragma once

#include "basic_api/stack_buffer.h"
#include "basic_api/tensor/lanes.h"

namespace davsim::library {

using Scratch = LocalTensor<uint8_t>;

/// The optional last arguments of most calls: scratch memory, a count, both or neither.
struct TrailingArguments {
    explicit TrailingArguments(uint32_t default_count) : TrailingArguments(default_count, default_count) {}
    TrailingArguments(uint32_t /*default_count*/, uint32_t explicit_count)
        : scratch(get_stack_buffer()), count(explicit_count) {}
    TrailingArguments(uint32_t default_count, const Scratch& scratch_buffer)
        : TrailingArguments(default_count, scratch_buffer, default_count) {}
    TrailingArguments(uint32_t /*default_count*/, const Scratch& scratch_buffer, uint32_t explicit_count)
        : scratch(scratch_buffer), count(explicit_count) {}

    Scratch scratch;
    uint32_t count;
};

template <typename... Sources>
uint32_t get_first_tensor_size(const Sources&... sources) {
    uint32_t size = 0;
    const auto visit_source = [&](const auto& source) {
        if constexpr (kIsTensor<std::decay_t<decltype(source)>>) size = size != 0 ? size : source.GetSize();
    };
    (visit_source(sources), ...);
    return size;
}

struct ReuseConfig {
    bool isReuseSource = false;
};
inline constexpr ReuseConfig kNoReuse;

}  // namespace davsim::library

namespace davsim {
/// The type of a tensor parameter.
template <typename T>
using TensorRef = const AscendC::LocalTensor<T>&;
}  // namespace davsim

#define DAVSIM_UNPACK(...) __VA_ARGS__
/// Defines two overloads of a call: with and without a scratch parameter between the parameter lists `before` and
/// `after`. In both, the body can use `scratch`.
#define DAVSIM_CALL(head, before, after, ...)                                                            \
    DAVSIM_UNPACK head(DAVSIM_UNPACK before, const LocalTensor<uint8_t>& scratch, DAVSIM_UNPACK after) { \
        using namespace davsim::library;                                                                 \
        __VA_ARGS__;                                                                                     \
    }                                                                                                    \
    DAVSIM_UNPACK head(DAVSIM_UNPACK before, DAVSIM_UNPACK after) {                                      \
        using namespace davsim::library;                                                                 \
        [[maybe_unused]] const Scratch scratch = davsim::get_stack_buffer();                             \
        __VA_ARGS__;                                                                                     \
    }
