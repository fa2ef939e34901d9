#include "isa/lanes/lanes.h"

#include <fmt/core.h>

#include "isa/dtype.h"
#include "isa/unsupported.h"

namespace davsim {

void LaneTable::throw_unsupported(Opcode opcode, DType type) {
    throw Unsupported(fmt::format("{} on {}", get_opcode_info(opcode).name, get_name(type)));
}

LaneTable make_lane_table() {
    LaneTable table{};
    add_arithmetic(table);
    add_shuffles(table);
    add_gathers(table);
    add_conversions(table);
    return table;
}

const LaneTable& get_lane_table() {
    static const LaneTable table = make_lane_table();
    return table;
}

}  // namespace davsim
