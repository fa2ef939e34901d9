// Instructions that move elements to positions given by the data or the mask, or that count lanes.
#pragma once

#include "basic_api/reg/split.h"
#include "intrinsics/memory/append.h"

namespace AscendC {

enum class SpecialPurposeReg { AR };

template <SpecialPurposeReg spr = SpecialPurposeReg::AR>
int64_t GetSpr() {
    return get_ar();
}

template <SpecialPurposeReg spr = SpecialPurposeReg::AR>
void ClearSpr() {
    sprclr(SPR_AR);
}

}  // namespace AscendC

namespace AscendC::Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;

enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U>
void Squeeze(U& dstReg, const U& srcReg, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Squeeze, T, U);
    using namespace davsim;
    record_squeeze(sizeof(Element<U>), static_cast<StoreMode>(store), dstReg, get_register_id(srcReg), mask.id);
}

template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U>
void GatherMask(U& dstReg, const U& srcReg, const MaskReg& mask) {
    Squeeze<T, store>(dstReg, srcReg, mask);
}

template <typename T = DefaultType, typename U>
void Unsqueeze(U& dstReg, const MaskReg& mask) {
    DAVSIM_CHECK_ELEMENT(Unsqueeze, T, U);
    davsim::record_prefix_count(sizeof(davsim::Element<U>), dstReg, mask.id);
}

template <typename T = DefaultType, typename U>
void PrefixSum(U& dstReg, const MaskReg& mask) {
    Unsqueeze<T>(dstReg, mask);
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V, typename = davsim::Element<V>>
void Gather(S& dstReg, const S& srcReg, const V& indexReg) {
    DAVSIM_CHECK_MATCH(Gather, T, S);
    DAVSIM_CHECK_MATCH(Gather, U, V);
    DAVSIM_CHECK_REG(Gather, S, lookup,
                     davsim::forms::Pair<davsim::forms::Bytes<sizeof(davsim::Element<S>)>, davsim::Element<V>>);
    using namespace davsim;
    if constexpr (std::is_same_v<Element<V>, int4x2_t>) reject_unmodeled_mode("Gather with int4x2_t indices");
    record_lookup(sizeof(Element<S>), dstReg, get_register_id(srcReg), get_register_id(indexReg));
}

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode, HistogramsType type, typename S,
          typename V>
void Histograms(V& dstReg, const S& srcReg, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(Histograms, T, S);
    DAVSIM_CHECK_MATCH(Histograms, U, V);
    DAVSIM_CHECK_REG(Histograms, V, dst_src, davsim::forms::Pair<davsim::Element<V>, davsim::Element<S>>);
    using namespace davsim;
    constexpr Opcode kCode = type == HistogramsType::FREQUENCY ? Opcode::CountEqual : Opcode::CountAtMost;
    record_histogram(kCode, static_cast<Bin>(mode), dstReg, get_register_id(srcReg), mask.id);
}

}  // namespace AscendC::Reg
