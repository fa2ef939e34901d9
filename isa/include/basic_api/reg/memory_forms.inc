// Included by memory.h twice: for the current names and for the legacy names.

template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U,
          typename = davsim::EnableIfVector<U>>
void DAVSIM_LOAD(U& dstReg, __ubuf__ T* srcAddr) {
    DAVSIM_CHECK_MATCH(LoadAlign, T, U);
    DAVSIM_CHECK_REG(LoadAlign, U, dist, dist);
    using namespace davsim;
    if constexpr (kIsSplit<U>) {
        constexpr ::Dist kHalves = kLaneBytes<U> == 4 ? ::Dist::DIST_DINTLV_B32 : ::Dist::DIST_DINTLV_B16;
        record_pair_load<kHalves>(get_register(dstReg), get_register(dstReg, 1), get_address(srcAddr));
    } else {
        record_load<static_cast<::Dist>(dist), sizeof(Element<U>)>(dstReg, get_address(srcAddr));
    }
}

template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U,
          typename = davsim::EnableIfVector<U>>
void DAVSIM_LOAD(U& dstReg, __ubuf__ T* srcAddr, AddrReg offset) {
    DAVSIM_CHECK_REG(LoadAlign, U, registers, davsim::kRegistersPerTensor<U>);
    LoadAlign<T, dist>(dstReg, davsim::add_byte_offset(srcAddr, offset.byte_offset));
}

template <typename T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, typename U,
          typename = davsim::EnableIfVector<U>>
void DAVSIM_LOAD(U& dstReg, __ubuf__ T*& srcAddr, int32_t postUpdateStride) {
    LoadAlign<T, dist>(dstReg, davsim::apply_post_update<static_cast<::Post>(postMode)>(
                                   srcAddr, postUpdateStride * int64_t{sizeof(T)}));
}

template <typename T = DefaultType, LoadDist dist, typename U>
void DAVSIM_LOAD(U& dstReg0, U& dstReg1, __ubuf__ T* srcAddr, AddrReg offset = {}) {
    DAVSIM_CHECK_MATCH(LoadAlign, T, U);
    DAVSIM_CHECK_REG(LoadAlign, U, dual_dist, dist);
    DAVSIM_CHECK_REG(LoadAlign, U, registers, davsim::kRegistersPerTensor<U>);
    davsim::record_pair_load<static_cast<::Dist>(dist)>(dstReg0, dstReg1, davsim::get_address(srcAddr, offset));
}

template <typename T = DefaultType, PostLiteral postMode, LoadDist dist, typename U>
void DAVSIM_LOAD(U& dstReg0, U& dstReg1, __ubuf__ T*& srcAddr, int32_t postUpdateStride) {
    LoadAlign<T, dist>(
        dstReg0, dstReg1,
        davsim::apply_post_update<static_cast<::Post>(postMode)>(srcAddr, postUpdateStride * int64_t{sizeof(T)}));
}

template <typename T = DefaultType, DataCopyMode dataMode, typename U>
void DAVSIM_LOAD(U& dstReg, __ubuf__ T* srcAddr, uint32_t dataBlockStride, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(LoadAlign, T, U);
    DAVSIM_CHECK_REG(LoadAlign, U, block_size, sizeof(T));
    DAVSIM_CHECK_REG(LoadAlign, U, registers, davsim::kRegistersPerTensor<U>);
    davsim::record_block_load(dstReg, davsim::get_address(srcAddr), sizeof(T), dataBlockStride, mask.id);
}

template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U>
void DAVSIM_LOAD(U& dstReg, __ubuf__ T*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride,
                 const MaskReg& mask) {
    const int64_t step_bytes = davsim::get_repeat_stride_bytes(repeatStride);
    __ubuf__ T* const address = postMode == PostLiteral::POST_MODE_UPDATE
                                    ? davsim::post_increment_pointer(srcAddr, step_bytes)
                                    : davsim::add_byte_offset(srcAddr, step_bytes);
    LoadAlign<T, dataMode>(dstReg, address, dataBlockStride, mask);
}

template <typename T, MaskDist dist = MaskDist::DIST_NORM>
void DAVSIM_LOAD(MaskReg& mask, __ubuf__ T* srcAddr, AddrReg offset = {}) {
    pld(mask, srcAddr, offset, davsim::Tag<static_cast<::Dist>(dist)>());
}

template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
void DAVSIM_LOAD(MaskReg& mask, __ubuf__ T*& srcAddr, int32_t offset) {
    LoadAlign<T, dist>(mask, davsim::apply_post_update<static_cast<::Post>(postMode)>(srcAddr, offset));
}

template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>
void DAVSIM_STORE(__ubuf__ T* dstAddr, const U& srcReg, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(StoreAlign, T, U);
    DAVSIM_CHECK_REG(StoreAlign, U, dist, dist);
    davsim::store_tensor<dist>(davsim::get_address(dstAddr), srcReg, mask.id);
}

template <typename T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, typename U>
void DAVSIM_STORE(__ubuf__ T*& dstAddr, const U& srcReg, int32_t postUpdateStride, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(StoreAlign, T, U);
    DAVSIM_CHECK_REG(StoreAlign, U, dist, dist);
    using namespace davsim;
    const int64_t stride_bytes = postUpdateStride * int64_t{sizeof(T)};
    // The first of two stores advances the pointer by at most one register. A negative stride compares as unsigned.
    const uint64_t second_offset = static_cast<uint64_t>(stride_bytes) < kVectorBytes ? stride_bytes : kVectorBytes;
    store_tensor<dist>(get_address(apply_post_update<static_cast<::Post>(postMode)>(dstAddr, stride_bytes)), srcReg,
                       mask.id, second_offset);
}

template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>
void DAVSIM_STORE(__ubuf__ T* dstAddr, const U& srcReg, AddrReg offset, const MaskReg& mask) {
    DAVSIM_CHECK_REG(StoreAlign, U, registers, davsim::kRegistersPerTensor<U>);
    StoreAlign<T, dist>(davsim::add_byte_offset(dstAddr, offset.byte_offset), srcReg, mask);
}

/// Writes all 512 bytes, ignoring the mask.
template <typename T = DefaultType, StoreDist dist, typename U>
void DAVSIM_STORE(__ubuf__ T* dstAddr, const U& srcReg0, const U& srcReg1, const MaskReg& /*mask*/) {
    DAVSIM_CHECK_MATCH(StoreAlign, T, U);
    DAVSIM_CHECK_REG(StoreAlign, U, dual_dist, dist);
    DAVSIM_CHECK_REG(StoreAlign, U, registers, davsim::kRegistersPerTensor<U>);
    davsim::record_pair_store<static_cast<::DistVST>(dist)>(davsim::get_address(dstAddr), srcReg0, srcReg1);
}

template <typename T = DefaultType, StoreDist dist, typename U>
void DAVSIM_STORE(__ubuf__ T* dstAddr, const U& srcReg0, const U& srcReg1, AddrReg offset, const MaskReg& mask) {
    StoreAlign<T, dist>(davsim::add_byte_offset(dstAddr, offset.byte_offset), srcReg0, srcReg1, mask);
}

template <typename T = DefaultType, DataCopyMode dataMode, typename U>
void DAVSIM_STORE(__ubuf__ T* dstAddr, const U& srcReg, uint32_t dataBlockStride, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(StoreAlign, T, U);
    DAVSIM_CHECK_REG(StoreAlign, U, block_size, sizeof(T));
    DAVSIM_CHECK_REG(StoreAlign, U, registers, davsim::kRegistersPerTensor<U>);
    davsim::record_block_store(davsim::get_address(dstAddr), srcReg, sizeof(T), dataBlockStride, mask.id);
}

template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U>
void DAVSIM_STORE(__ubuf__ T*& dstAddr, const U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride,
                  const MaskReg& mask) {
    const int64_t step_bytes = davsim::get_repeat_stride_bytes(repeatStride);
    __ubuf__ T* const address = postMode == PostLiteral::POST_MODE_UPDATE
                                    ? davsim::post_increment_pointer(dstAddr, step_bytes)
                                    : davsim::add_byte_offset(dstAddr, step_bytes);
    StoreAlign<T, dataMode>(address, srcReg, dataBlockStride, mask);
}

template <typename T, MaskDist dist = MaskDist::DIST_NORM>
void DAVSIM_STORE(__ubuf__ T* dstAddr, const MaskReg& mask, AddrReg offset = {}) {
    DAVSIM_CHECK(Reg, StoreAlign, mask_dist, dist);
    pst(mask, dstAddr, offset, davsim::Tag<static_cast<::Dist>(dist)>());
}

template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
void DAVSIM_STORE(__ubuf__ T*& dstAddr, const MaskReg& mask, int32_t offset) {
    StoreAlign<T, dist>(davsim::apply_post_update<static_cast<::Post>(postMode)>(dstAddr, offset), mask);
}

/// Bytes are zero-extended into 16-bit lanes.
template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3, typename T4>
void DAVSIM_GATHER(T3& dstReg, __ubuf__ T1* baseAddr, const T4& index, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(Gather, T0, T3);
    DAVSIM_CHECK_MATCH(Gather, T2, T4);
    DAVSIM_CHECK_REG(Gather, T3, size_index,
                     davsim::forms::Pair<davsim::forms::Bytes<sizeof(T1)>, davsim::Element<T4>>);
    DAVSIM_CHECK_REG(
        Gather, T3, sizes,
        davsim::forms::Pair<davsim::forms::Bytes<sizeof(davsim::Element<T3>)>, davsim::forms::Bytes<sizeof(T1)>>);
    static_assert(sizeof(davsim::Element<T4>) < 8 || davsim::kRegistersPerTensor<T4> >= davsim::kRegistersPerTensor<T3>,
                  "Reg::Gather: uint64_t indices of a RegTraitNumTwo register need RegTraitNumTwo");
    using namespace davsim;
    // `index` may alias `dstReg`.
    Register results[kRegistersPerTensor<T3>];
    for (uint32_t i = 0; i < kRegistersPerTensor<T3>; ++i) {
        results[i] = record_to_new_register(make_indexed_part_operation<T1, T3, T4>(Opcode::Gather, kLaneBytes<T3>, i),
                                            kNoRegister, get_register_id(index), get_register_id(mask),
                                            get_address(baseAddr) + i * kLaneBytes<T3>);
    }
    for (uint32_t i = 0; i < kRegistersPerTensor<T3>; ++i)
        get_register(dstReg, i) = static_cast<Register&&>(results[i]);
}

template <typename T = DefaultType, typename U, typename S>
void DAVSIM_GATHER_BLOCKS(U& dstReg, __ubuf__ T* baseAddr, const S& index, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(GatherB, T, U);
    DAVSIM_CHECK_REG(GatherB, U, index, davsim::Element<S>);
    DAVSIM_CHECK_REG(GatherB, U, registers, davsim::kRegistersPerTensor<U>);
    davsim::record_block_gather(dstReg, davsim::get_address(baseAddr), index, mask.id);
}

/// Bytes are taken from the low half of 16-bit lanes.
template <typename T = DefaultType, typename U = DefaultType, typename S, typename V>
void DAVSIM_SCATTER(__ubuf__ T* baseAddr, const S& srcReg, const V& index, const MaskReg& mask) {
    DAVSIM_CHECK_MATCH(Scatter, T, S);
    DAVSIM_CHECK_MATCH(Scatter, U, V);
    DAVSIM_CHECK_REG(Scatter, S, size_index, davsim::forms::Pair<davsim::forms::Bytes<sizeof(T)>, davsim::Element<V>>);
    static_assert(sizeof(davsim::Element<V>) < 8 || davsim::kRegistersPerTensor<V> >= davsim::kRegistersPerTensor<S>,
                  "Reg::Scatter: uint64_t indices of a RegTraitNumTwo register need RegTraitNumTwo");
    using namespace davsim;
    for (uint32_t i = 0; i < kRegistersPerTensor<S>; ++i) {
        davsim_record_effect(
            make_indexed_part_operation<T, S, V>(Opcode::Scatter, sizeof(T) == 1 ? 2 : kLaneBytes<S>, i),
            get_register(srcReg, i).id, get_register_id(index), get_register_id(mask),
            get_address(baseAddr) + i * kLaneBytes<S>);
    }
}

#undef DAVSIM_LOAD
#undef DAVSIM_STORE
#undef DAVSIM_GATHER
#undef DAVSIM_GATHER_BLOCKS
#undef DAVSIM_SCATTER
