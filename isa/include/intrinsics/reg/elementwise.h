// The signatures that the element-wise intrinsics share, and the handling of their mode argument.
#pragma once

#include "intrinsics/extension_flags.h"
#include "intrinsics/recording.h"
#include "intrinsics/tags.h"

namespace davsim {

/// MODE_UNKNOWN, the default, leaves the masked-off lanes unspecified. It is assumed to zero them, because zeroing is
/// what the instructions do when the compiler adds no merge.
constexpr uint8_t get_mode_flags(Mode mode) { return mode == Mode::MERGING_VALUE ? Operation::kMerging : 0; }

/// For an intrinsic whose merging form is not modeled. `feature` names that form.
inline void reject_merging(Mode mode, const char* feature) {
    if (mode == Mode::MERGING_VALUE) davsim_abort_unsupported(feature);
}

}  // namespace davsim

// The trailing arguments of each macro are the legal element types.
#define DAVSIM_UNARY_INTRINSIC(name, code, ...)                                                                  \
    template <typename R, typename M = Mode_Unknown_Type>                                                        \
    void name(R& dst, const davsim::VectorOf<R>& src, const vector_bool& mask, M /*mode*/ = {}) {                \
        using namespace davsim;                                                                                  \
        DAVSIM_REQUIRE_TYPE(name, LaneType<R>, __VA_ARGS__);                                                     \
        constexpr Operation kOperation = make_operation<LaneType<R>>(Opcode::code, 0, get_mode_flags(M::value)); \
        record_operation(kOperation, dst, src.id, kNoRegister, mask.id);                                         \
    }
#define DAVSIM_BINARY_INTRINSIC(name, code, ...)                                                                 \
    template <typename R, typename M = Mode_Unknown_Type>                                                        \
    void name(R& dst, const davsim::VectorOf<R>& src0, const davsim::VectorOf<R>& src1, const vector_bool& mask, \
              M /*mode*/ = {}) {                                                                                 \
        using namespace davsim;                                                                                  \
        DAVSIM_REQUIRE_TYPE(name, LaneType<R>, __VA_ARGS__);                                                     \
        constexpr Operation kOperation = make_operation<LaneType<R>>(Opcode::code, 0, get_mode_flags(M::value)); \
        record_operation(kOperation, dst, src0.id, src1.id, mask.id);                                            \
    }
#define DAVSIM_SCALAR_INTRINSIC(name, code, ...)                                                           \
    template <typename R, typename M = Mode_Unknown_Type>                                                  \
    void name(R& dst, const davsim::VectorOf<R>& src, davsim::LaneType<R> scalar, const vector_bool& mask, \
              M /*mode*/ = {}) {                                                                           \
        using namespace davsim;                                                                            \
        DAVSIM_REQUIRE_TYPE(name, LaneType<R>, __VA_ARGS__);                                               \
        constexpr Operation kOperation =                                                                   \
            make_operation<LaneType<R>>(Opcode::code, 0, get_mode_flags(M::value) | Operation::kScalar);   \
        record_operation(kOperation, dst, src.id, kNoRegister, mask.id, get_bits(scalar));                 \
    }

// Groups of types, like those of davsim/form_terms.h. Few instructions have 64-bit lanes.
#define DAVSIM_LANE_INTEGERS DAVSIM_INT8, DAVSIM_INT16, DAVSIM_INT32
#define DAVSIM_LANE_NUMBERS DAVSIM_LANE_INTEGERS, DAVSIM_FLOATS
#define DAVSIM_LANE_TYPES DAVSIM_LANE_NUMBERS, DAVSIM_FP8, fp8_e6m2_t
