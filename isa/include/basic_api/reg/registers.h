// Vector and mask registers, and the enumerations of the register API.
#pragma once

#include "basic_api/common.h"
#include "intrinsics/reg/masks.h"

namespace AscendC {
namespace Reg {

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class PairReduce { SUM };
using ::StoreMode;
enum class RoundControl { NO_ROUND, ROUND };
enum class DistributionPos { CONTINUOUS, DATABLOCK_DISCRETE };
using AscendC::ReduceType;

struct ReduceSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    DistributionPos pos = DistributionPos::CONTINUOUS;
};

struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
inline constexpr RegTrait RegTraitNumTwo = {2};

/// `T` is the vector type that holds elements of type `Element`.
template <typename Element>
struct TypeGet {
    using T = davsim::VectorRegister<Element>;
};
template <>
struct TypeGet<bool> : TypeGet<int8_t> {};
template <>
struct TypeGet<complex32> : TypeGet<uint32_t> {};
template <>
struct TypeGet<complex64> : TypeGet<uint64_t> {};
template <>
struct TypeGet<double> : TypeGet<uint64_t> {};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;

    using RegType = typename TypeGet<T>::T;

    RegTensor() {}
    /// The compiler's vector types can be cast to one another, which keeps the bits.
    template <typename U>
    explicit RegTensor(const RegTensor<U, regTrait>& other) : reg{RegType(other.reg[0])} {
        static_assert(REG_NUM == 1);
    }

    operator RegType&() { return reg[0]; }
    operator const RegType&() const { return reg[0]; }

    RegType reg[REG_NUM];
};

using MaskReg = vector_bool;

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& scalarValue) {
    return davsim::make_tail_mask(sizeof(T) / regTrait.REG_NUM, scalarValue);
}

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
MaskReg CreateMask() {
    constexpr davsim::RegisterId kMask = davsim::get_pattern_mask(sizeof(T) / regTrait.REG_NUM, static_cast<Pat>(mode));
    return davsim::make_mask(kMask);
}

}  // namespace Reg

namespace MicroAPI = Reg;

template <auto function, typename... Args>
void VF_CALL(Args... args) {
    const davsim::VectorScope scope(false);
    function(args...);
}

}  // namespace AscendC

/// If `function` cannot be called with `args`, the SIMT overload (basic_api/simt/threads.h) is selected instead.
template <auto function, typename... Args>
auto asc_vf_call(Args... args) -> decltype(function(args...), void()) {
    AscendC::VF_CALL<function>(args...);
}

namespace davsim {

template <typename R>
using Element = typename R::ActualT;

/// Returns register `index` of a RegTensor, a vector or a mask. Each is laid out as an array of Register.
template <typename R>
Register& get_register(R& tensor, uint32_t index = 0) {
    return reinterpret_cast<Register*>(&tensor)[index];
}
template <typename R>
const Register& get_register(const R& tensor, uint32_t index = 0) {
    return reinterpret_cast<const Register*>(&tensor)[index];
}

}  // namespace davsim
