// Sorting and merging of 8-byte records, each with a score in the low half and an index in the high half.
#pragma once

#include "basic_api/data_copy.h"
#include "basic_api/tensor/lanes.h"
#include "davsim/rules.h"
#include "intrinsics/core/sort.h"

namespace AscendC {

struct MrgSort4Info {
    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool suspends, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspends),
          validBit(valid),
          repeatTimes(repeats) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c, const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d) {}
    LocalTensor<T> src1, src2, src3, src4;
};

template <typename T>
constexpr uint32_t GetSortLen(uint32_t elemCount) {
    return elemCount * (davsim::kRecordBytes / sizeof(T));
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
    return GetSortLen<T>(elemOffset);
}

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
            int32_t repeatTime) {
    DAVSIM_CHECK(Tensor, Sort32, element, T);
    if (repeatTime < 0 || repeatTime > MAX_REPEAT_TIMES)
        return davsim::report_rule<davsim::rule::kBadParameterRange>("repeatTime", repeatTime, 0, 255);
    davsim::sort_groups<T>(dst.GetPhyAddr(), src0.GetPhyAddr(), src1.GetPhyAddr(), repeatTime);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    DAVSIM_CHECK(Tensor, MrgSort, element, T);
    const uint64_t list_addresses[] = {src.src1.GetPhyAddr(), src.src2.GetPhyAddr(), src.src3.GetPhyAddr(),
                                       src.src4.GetPhyAddr()};
    davsim::merge_lists<T>(dst.GetPhyAddr(), list_addresses, params.elementLengths, params.validBit,
                           params.ifExhaustedSuspension, params.repeatTimes);
}

inline void GetMrgSortResult(uint16_t& list1, uint16_t& list2, uint16_t& list3, uint16_t& list4) {
    const uint64_t counts = get_vms4_sr();
    list1 = counts, list2 = counts >> 16U, list3 = counts >> 32U, list4 = counts >> 48U;
}

template <typename T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList, const uint16_t elementCountList[4],
             uint32_t sortedNum[4], uint16_t validBit, int32_t repeatTime) {
    MrgSort(dst, sortList, MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime));
    for (uint32_t list = 0; list < 4 && isExhaustedSuspension; ++list)
        sortedNum[list] = davsim::extract_field(get_vms4_sr(), 16 * list, 16);
}

/// Scores need no packing on this architecture.
template <typename T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/, int32_t /*repeatTime*/) {
    concat = src;
}

template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat, const LocalTensor<uint32_t>& index,
          const LocalTensor<T>& tmp, int32_t repeatTime) {
    Sort32(dst, concat, index, repeatTime);
    if (!isFullSort || repeatTime <= 0 || repeatTime > MAX_REPEAT_TIMES) return;
    const uint32_t count = 32 * repeatTime;
    DataCopy(tmp, dst, GetSortLen<T>(count));
    for (uint32_t run_length = 32; run_length < count; run_length *= 4) {
        for (uint32_t first = 0; first < count; first += 4 * run_length) {
            uint16_t lengths[4];
            for (uint32_t i = 0; i < 4; ++i)
                lengths[i] = Std::min(run_length, count - Std::min(count, first + i * run_length));
            const auto get_run = [&](uint32_t i) { return tmp[GetSortOffset<T>(first + i * run_length)]; };
            MrgSort(dst[GetSortOffset<T>(first)], {get_run(0), get_run(1), get_run(2), get_run(3)},
                    {lengths, false, 15, 1});
        }
        DataCopy(tmp, dst, GetSortLen<T>(count));
    }
}

template <typename T>
void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& sorted,
             int32_t repeatTime) {
    using namespace davsim::library;
    const LocalTensor<uint32_t> record_words = sorted.template ReinterpretCast<uint32_t>();
    const davsim::VectorScope scope(true);
    for_each_register<uint32_t>(32 * repeatTime, [&](uint32_t offset, uint32_t lane_count) {
        const UInts low = load_lanes(record_words, 2 * offset),
                    high = load_lanes(record_words, 2 * offset + UInts::kCount);
        store_lanes<4>(dstValue, offset, shuffle_lanes(davsim::Shuffle::Even, low, high).template as<T>(), lane_count);
        store_lanes(dstIndex, offset, shuffle_lanes(davsim::Shuffle::Odd, low, high), lane_count);
    });
}

}  // namespace AscendC
