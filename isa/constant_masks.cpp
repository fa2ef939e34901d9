#include "isa/constant_masks.h"

#include <memory>

namespace davsim {
namespace {

std::unique_ptr<ConstantMasks> make_masks() {
    auto masks = std::make_unique<ConstantMasks>();
    const auto define_mask = [&](RegisterId id, uint32_t end, uint32_t step) {
        for (uint32_t byte = 0; byte < end; byte += step) {
            masks->bytes[id][byte] = 0xff;
            masks->bits[id].set(byte);
        }
    };
    for (const uint32_t width : {1, 2, 4, 8}) {
        for (uint32_t count = 0; count <= kVectorBytes / width; ++count)
            define_mask(get_prefix_mask(width, count), count * width, width);
        for (const uint32_t period : {3, 4})
            define_mask(get_periodic_mask(width, period), kVectorBytes, period * width);
    }
    for (RegisterId id = 0; id < kFirstWritable; ++id) {
        for (uint32_t width_log2 = 0; width_log2 < 4; ++width_log2) {
            const ByteSet selected = masks->bits[id].expand_selected_lanes(1U << width_log2);
            const uint32_t run_length = (~selected).find_next(0);
            masks->leading_bytes[id][width_log2] =
                static_cast<int16_t>(selected == ByteSet::make_prefix(run_length) ? run_length : -1);
        }
    }
    return masks;
}

}  // namespace

const ConstantMasks& get_constant_masks() {
    static const std::unique_ptr<ConstantMasks> masks = make_masks();
    return *masks;
}

}  // namespace davsim
