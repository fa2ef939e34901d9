// The repeat count of a tensor call.
#pragma once

#include <type_traits>

#include "davsim/rules.h"
#include "intrinsics/core/operands.h"

namespace davsim {

/// A `repeatTime` argument. The vendor declares it as uint8_t, which truncates a larger count silently; this class
/// reports the truncation.
class RepeatCount {
public:
    template <typename Number, typename = std::enable_if_t<std::is_convertible_v<Number, uint8_t>>>
    RepeatCount(Number count) : count_(static_cast<uint8_t>(count)) {
        if (const auto requested = static_cast<int64_t>(count); requested != count_)
            report_rule<rule::kBadParameterRepeatTruncated>(requested, count_);
    }
    operator uint8_t() const { return count_; }

private:
    uint8_t count_;
};

}  // namespace davsim
