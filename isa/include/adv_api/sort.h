// Sorting of plain tensors, and top-k selection for each row.
#pragma once

#include "adv_api/call.h"
#include "adv_api/scratch_sizes.h"
#include "basic_api/tensor/gather.h"
#include "basic_api/tensor/sort.h"
#include "davsim/rules.h"
#include "kernel_tiling/kernel_tiling.h"

namespace davsim::library {

/// The permutation that sorts `count` elements by `make_key`.
class SortPermutation {
public:
    template <typename T, typename KeyFunction>
    SortPermutation(TensorRef<T> src, uint32_t count, KeyFunction make_key) : indices_(count), count_(count) {
        const HostArray<T> values(src.GetPhyAddr(), count);
        const HostArray<uint64_t> keys(count);
        for (uint32_t i = 0; i < count; ++i) keys[i] = make_key(values[i]);
        davsim_sort_indices(&keys[0], count, &indices_[0]);
        add_cycle_cost(count * sizeof(T) / kSortedPerCycle);
    }

    /// Stores the first `kept_count` elements of `src` in sorted order, or their original indices if `src` is null.
    template <typename T>
    void store_permuted_elements(TensorRef<T> dst, const LocalTensor<T>* src, uint32_t kept_count) const {
        const HostArray<T> values(src != nullptr ? src->GetPhyAddr() : 0, src != nullptr ? count_ : 0),
            result(kept_count);
        for (uint32_t i = 0; i < kept_count; ++i) result[i] = src != nullptr ? values[indices_[i]] : T(indices_[i]);
        result.store(dst.GetPhyAddr());
    }

private:
    HostArray<uint32_t> indices_;
    uint32_t count_;
};

/// As in the vendor's code, this uses 8 bytes of `dst` per element, and negates `src` for an ascending sort.
template <typename T>
void merge_sort(TensorRef<T> dst, TensorRef<uint32_t> dst_index, TensorRef<T> src, TensorRef<uint32_t> src_index,
                const Scratch& scratch, uint32_t count, bool is_descending) {
    DAVSIM_CHECK(Tensor, Sort, merge_sort, T);
    if (!is_descending) AscendC::Muls(src, src, -1, count);
    AscendC::Sort<T, true>(dst, src, src_index, scratch.ReinterpretCast<T>(), count / 32);
    AscendC::Extract(dst, dst_index, dst, count / 32);
    if (!is_descending) AscendC::Muls(dst, dst, -1, count);
}

template <bool reuses_source, const AscendC::SortConfig& config, typename T, typename U>
void sort_tensor(TensorRef<T> dst, const LocalTensor<U>* dst_index, TensorRef<T> src, const LocalTensor<U>* src_index,
                 const Scratch& scratch, uint32_t count) {
    if (uint64_t{count} * sizeof(T) > davsim_get_registers()->ub_bytes)
        return report_rule<rule::kOutOfBoundsElementCount>(count);
    if constexpr (config.type == AscendC::SortType::MERGE_SORT) {
        const auto scratch_indices = scratch.ReinterpretCast<uint32_t>();
        if (src_index == nullptr) AscendC::CreateVecIndex(scratch.ReinterpretCast<int32_t>(), 0, count);
        merge_sort(dst, dst_index != nullptr ? *dst_index : scratch_indices, src,
                   src_index != nullptr ? *src_index : scratch_indices, scratch, count, DAVSIM_CONFIG.isDescend);
    } else {
        require_alignment(dst.GetPhyAddr(), kBlockBytes);
        require_alignment(src.GetPhyAddr(), kBlockBytes);
        const VectorScope scope(true);
        poison_scratch(scratch,
                       compute_sort_scratch_bytes(count, sizeof(T), sizeof(U), reuses_source, DAVSIM_CONFIG.type,
                                                  src_index != nullptr, dst_index != nullptr));
        const SortPermutation permutation(src, count, [](T x) {
            return DAVSIM_CONFIG.isDescend ? ~make_total_order_key(x) : make_total_order_key(x);
        });
        permutation.store_permuted_elements(dst, &src, count);
        if (dst_index != nullptr) permutation.store_permuted_elements(*dst_index, src_index, count);
    }
}

template <AscendC::TopKMode mode, const AscendC::TopKConfig& config, typename T, typename Info>
void select_top_k(TensorRef<T> dst, TensorRef<int32_t> dst_index, TensorRef<T> src,
                  const LocalTensor<int32_t>* src_index, const LocalTensor<bool>* finished, const Scratch& scratch,
                  int32_t k, const Info& info, bool selects_largest) {
    using namespace AscendC;
    constexpr bool kUsesMergeSort = config.algo == TopKAlgo::MERGE_SORT, kIsNSmall = mode == TopKMode::TOPK_NSMALL;
    if (k < 1 || k > info.n || info.n > info.inner || info.inner % 32 != 0)
        return report_rule<rule::kBadParameterTopK>();
    if (DAVSIM_CONFIG.order != TopKOrder::UNSET) selects_largest = DAVSIM_CONFIG.order == TopKOrder::LARGEST;
    const auto make_key = [=](T x) {
        if constexpr (kUsesMergeSort) return make_descending_key<T>(selects_largest ? x : -x);
        else return selects_largest ? ~make_total_order_key(x) : make_total_order_key(x);
    };
    const uint32_t pitch = kIsNSmall ? k : AlignUp(k, kBlockBytes / sizeof(T)),
                   index_pitch = kIsNSmall ? k : AlignUp(k, 8);
    const VectorScope scope(true);
    poison_scratch(scratch, kUsesMergeSort
                                ? compute_merge_top_k_scratch_bytes(info.inner, info.outter, src_index != nullptr, mode)
                                : compute_radix_top_k_scratch_bytes(info.inner, sizeof(T)));
    for (int32_t row = 0; row < info.outter; ++row) {
        // A merge sort includes the row's padding, so the caller must pad with values that sort last.
        const LocalTensor<T> values = src[row * info.inner];
        const SortPermutation permutation(values, kUsesMergeSort ? info.inner : info.n, make_key);
        const LocalTensor<int32_t> indices =
            src_index != nullptr ? (*src_index)[kIsNSmall ? row * info.inner : 0] : dst_index;
        permutation.store_permuted_elements(dst[row * pitch], &values, k);
        permutation.store_permuted_elements(dst_index[row * index_pitch], src_index != nullptr ? &indices : nullptr, k);
        if (kUsesMergeSort && finished != nullptr && read_scalar<bool>(finished->GetPhyAddr(row)))
            map_elements<int32_t>(dst_index[row * index_pitch], k, [](Ints n) { return n; }, info.n);
    }
}

}  // namespace davsim::library

namespace AscendC {

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;
    int32_t n;
};

// clang-format off
DAVSIM_CALL((template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG> void Sort),
            (davsim::TensorRef<T> dst, davsim::TensorRef<T> src), (uint32_t calCount),
            sort_tensor<isReuseSource, config, T, uint32_t>(dst, nullptr, src, nullptr, scratch, calCount))

DAVSIM_CALL((template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG> void Sort),
            (davsim::TensorRef<T> dst, davsim::TensorRef<uint32_t> dstIndex, davsim::TensorRef<T> src), (uint32_t calCount),
            sort_tensor<isReuseSource, config, T, uint32_t>(dst, &dstIndex, src, nullptr, scratch, calCount))

DAVSIM_CALL((template <typename T, typename U, bool isReuseSource = false,
                       const SortConfig& config = DEFAULT_SORT_CONFIG> void Sort),
            (davsim::TensorRef<T> dst, davsim::TensorRef<U> dstIndex, davsim::TensorRef<T> src, davsim::TensorRef<U> srcIndex), (uint32_t calCount),
            DAVSIM_CHECK(Tensor, Sort, index, U);
            sort_tensor<isReuseSource, config>(dst, &dstIndex, src, &srcIndex, scratch, calCount))

DAVSIM_CALL((template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
                       TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>
             void TopK),
            (davsim::TensorRef<T> dstValue, davsim::TensorRef<int32_t> dstIndex, davsim::TensorRef<T> src, davsim::TensorRef<int32_t> srcIndex,
             davsim::TensorRef<bool> finish),
            (int32_t k, const TopkTiling& /*tiling*/, const TopKInfo& topKInfo, bool isLargest = true),
            select_top_k<topkMode, config>(dstValue, dstIndex, src, isInitIndex ? &srcIndex : nullptr,
                                  isHasfinish ? &finish : nullptr, scratch, k, topKInfo, isLargest))
// clang-format on

}  // namespace AscendC
