// Included by unaligned.h three times: for the two spellings of the current names, and for the legacy names.

template <typename T>
void DAVSIM_PRE(UnalignReg& ureg, __ubuf__ T* srcAddr, AddrReg areg = {}) {
    vlda(ureg, srcAddr, areg);
}

template <typename T = DefaultType, typename U>
void DAVSIM_LOAD(U& dstReg, UnalignReg& ureg, __ubuf__ T* srcAddr) {
    DAVSIM_CHECK_MATCH(LoadUnAlign, T, U);
    davsim::load_unaligned<T>(dstReg, ureg, davsim::get_address(srcAddr),
                              VECTOR_REG_WIDTH * davsim::kRegistersPerTensor<U>);
}

template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U>
void DAVSIM_LOAD(U& dstReg, UnalignReg& ureg, __ubuf__ T*& srcAddr, uint32_t postUpdateStride) {
    DAVSIM_CHECK_MATCH(LoadUnAlign, T, U);
    const auto step_bytes = static_cast<int32_t>(postUpdateStride * sizeof(T));
    davsim::load_unaligned<T>(
        dstReg, ureg,
        davsim::get_address(davsim::apply_post_update<static_cast<::Post>(postMode)>(srcAddr, step_bytes)), step_bytes);
}

template <typename T = DefaultType, typename U>
void DAVSIM_LOAD(U& dstReg, UnalignReg& ureg, __ubuf__ T* srcAddr, AddrReg& areg, uint32_t inc) {
    DAVSIM_CHECK_REG(LoadUnAlign, U, registers, davsim::kRegistersPerTensor<U>);
    DAVSIM_CHECK_MATCH(LoadUnAlign, T, U);
    davsim::load_unaligned_at(dstReg, ureg, srcAddr, areg, inc);
}

template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U>
void DAVSIM_STORE(__ubuf__ T*& dstAddr, const U& srcReg, UnalignReg& ureg, uint32_t postUpdateStride) {
    DAVSIM_CHECK_MATCH(StoreUnAlign, T, U);
    const uint32_t byte_count = postUpdateStride * sizeof(T);
    davsim::store_unaligned<T>(
        davsim::get_address(davsim::apply_post_update<static_cast<::Post>(postMode)>(dstAddr, byte_count)), srcReg,
        ureg, byte_count);
}

template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>
void DAVSIM_POST(__ubuf__ T*& dstAddr, UnalignReg& ureg, int32_t postUpdateStride) {
    if constexpr (postMode == PostLiteral::POST_MODE_UPDATE) vstas(ureg, dstAddr, postUpdateStride, POST_UPDATE);
    else vstas(ureg, dstAddr, postUpdateStride);
}

template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U>
void DAVSIM_STORE(__ubuf__ T* dstAddr, const U& srcReg, UnalignReg& ureg, AddrReg& areg) {
    DAVSIM_CHECK_REG(StoreUnAlign, U, registers, davsim::kRegistersPerTensor<U>);
    DAVSIM_CHECK_MATCH(StoreUnAlign, T, U);
    davsim::store_unaligned_at<static_cast<::Post>(postMode)>(dstAddr, areg, srcReg, ureg);
}

template <typename T>
void DAVSIM_POST(__ubuf__ T* dstAddr, UnalignReg& ureg, AddrReg areg) {
    vsta(ureg, dstAddr, areg);
}

/// Appends the elements that the last Squeeze selected, at the offset in the AR register.
template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U,
          typename = davsim::EnableIfVector<U>>
void DAVSIM_STORE(__ubuf__ T* dstAddr, const U& srcReg, UnalignReg& ureg) {
    DAVSIM_CHECK_REG(StoreUnAlign, U, registers, davsim::kRegistersPerTensor<U>);
    DAVSIM_CHECK_MATCH(StoreUnAlign, T, U);
    davsim::append_squeezed_elements<static_cast<::Post>(postMode)>(davsim::get_address(dstAddr), srcReg, ureg,
                                                                    davsim::kMovedWidth<T>);
}

template <typename T>
void DAVSIM_POST(__ubuf__ T* dstAddr, UnalignReg& ureg) {
    vstar(ureg, dstAddr);
}

/// Stores one bit per lane of `mask`.
template <typename T>
void DAVSIM_STORE(__ubuf__ T*& dstAddr, const MaskReg& mask, UnalignReg& ureg) {
    DAVSIM_CHECK(Reg, StoreUnAlign, mask_size, sizeof(T));
    pstu(ureg, mask, dstAddr);
}

#undef DAVSIM_PRE
#undef DAVSIM_LOAD
#undef DAVSIM_STORE
#undef DAVSIM_POST
