// An operator's prototype for the graph compiler. Some host sources include it, but a launch uses only the OpDef.
#pragma once

#include "host_api/graph_tensor.h"

namespace davsim {

struct GraphPrototype {
    constexpr GraphPrototype ignore_entry() const { return *this; }
};

}  // namespace davsim

#define REG_OP(type) constexpr ::davsim::GraphPrototype davsim_prototype_##type = ::davsim::GraphPrototype()
#define INPUT(name, ...) ignore_entry()
#define OPTIONAL_INPUT(name, ...) ignore_entry()
#define DYNAMIC_INPUT(name, ...) ignore_entry()
#define OUTPUT(name, ...) ignore_entry()
#define DYNAMIC_OUTPUT(name, ...) ignore_entry()
#define ATTR(name, ...) ignore_entry()
#define REQUIRED_ATTR(name, ...) ignore_entry()
#define GRAPH(name) ignore_entry()
#define DYNAMIC_GRAPH(name) ignore_entry()
#define DATATYPE(name, ...) ignore_entry()
#define OP_END_FACTORY_REG(type) ignore_entry();

// Only the graph compiler calls the functions that these register.
#define INFER_FUNC_REG(type, function) static_assert(true)
#define COMMON_INFER_FUNC_REG(type, function) static_assert(true)
#define VERIFY_FUNC_REG(type, function) static_assert(true)
