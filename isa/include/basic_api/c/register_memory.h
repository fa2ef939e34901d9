// The C API's loads and stores of registers. An offset is an element count or an address register. For a mask, an
// integer offset counts bytes.
#pragma once

#include "basic_api/c/overloads.h"
#include "basic_api/c/types.h"
#include "intrinsics/reg/rearrange.h"

namespace davsim {

/// Returns the `Mode` value that applies `shuffle` to elements of `width` bytes, or -1.
template <typename Mode>
constexpr int find_distribution(Shuffle shuffle, uint32_t width) {
    for (int value = 0; value <= static_cast<int>(Dist::DIST_UNPK4_B8); ++value) {
        const Distribution mode = std::is_same_v<Mode, Dist> ? get_distribution(static_cast<Dist>(value), width)
                                                             : get_distribution(static_cast<DistVST>(value));
        if (mode.shuffle == shuffle && (shuffle == Shuffle::Block || mode.width == width)) return value;
    }
    return -1;
}

template <typename Mode, Shuffle shuffle, typename T>
constexpr auto make_distribution_tag() {
    constexpr int kValue = find_distribution<Mode>(shuffle, sizeof(T));
    static_assert(kValue >= 0, "this load or store of the C API has no overload for elements of this size");
    return Tag<static_cast<Mode>(kValue)>();
}

template <typename T>
__ubuf__ T* apply_offset(__ubuf__ T* pointer, int32_t offset = 0) {
    return pointer + offset;
}
template <typename T>
__ubuf__ T* apply_offset(__ubuf__ T* pointer, addr_reg offset) {
    return add_byte_offset(pointer, offset.byte_offset);
}

constexpr int32_t get_mask_offset(int32_t offset) { return offset; }
constexpr int32_t get_mask_offset(addr_reg offset) { return offset.byte_offset; }

constexpr uint32_t pack_block_strides(uint32_t block_stride, uint32_t repeat_stride) {
    return block_stride << 16U | repeat_stride;
}

/// The vector type that a load through a pointer to `T` returns.
template <typename T>
using LoadResult = VectorRegister<std::conditional_t<__is_same(const T, const int4b_t), int4x2_t, std::remove_cv_t<T>>>;

}  // namespace davsim

#define DAVSIM_LOAD_TAG(shuffle) davsim::make_distribution_tag<Dist, davsim::Shuffle::shuffle, T>()
#define DAVSIM_STORE_TAG(shuffle) davsim::make_distribution_tag<DistVST, davsim::Shuffle::shuffle, T>()

/// Declares `name`, which returns what `load` writes to its first parameter.
#define DAVSIM_RETURNING_LOAD(name, load, Result)       \
    template <typename T, typename... Rest>             \
    Result name(__ubuf__ T* src, const Rest&... rest) { \
        Result dst;                                     \
        load(dst, src, rest...);                        \
        return dst;                                     \
    }
#define DAVSIM_LOAD(name, shuffle)                                                 \
    template <typename R, typename T, typename Offset = int32_t>                   \
    void name(R& dst, __ubuf__ T* src, Offset offset = {}) {                       \
        vlds(dst, davsim::apply_offset(src, offset), 0, DAVSIM_LOAD_TAG(shuffle)); \
    }                                                                              \
    template <typename R, typename T>                                              \
    void name##_postupdate(R& dst, __ubuf__ T*& src, int32_t offset) {             \
        vlds(dst, src, offset, DAVSIM_LOAD_TAG(shuffle), POST_UPDATE);             \
    }                                                                              \
    template <typename T>                                                          \
    davsim::LoadResult<T> name(__ubuf__ T* src) {                                  \
        davsim::LoadResult<T> dst;                                                 \
        name(dst, src);                                                            \
        return dst;                                                                \
    }
#define DAVSIM_MASK_LOAD(suffix, tag)                                                             \
    template <typename T, typename Offset = int32_t>                                              \
    void asc_loadalign##suffix(vector_bool& dst, __ubuf__ T* src, Offset offset = {}) {           \
        plds(dst, src, davsim::get_mask_offset(offset), tag);                                     \
    }                                                                                             \
    template <typename T>                                                                         \
    void asc_loadalign##suffix##_postupdate(vector_bool& dst, __ubuf__ T*& src, int32_t offset) { \
        plds(dst, src, offset, tag, POST_UPDATE);                                                 \
    }                                                                                             \
    DAVSIM_RETURNING_LOAD(asc_loadalign_mask##suffix, asc_loadalign##suffix, vector_bool)
#define DAVSIM_STORE(name, shuffle)                                                                   \
    template <typename T, typename R, typename Offset>                                                \
    void name(__ubuf__ T* dst, const R& src, Offset offset, const vector_bool& mask) {                \
        vsts(src, davsim::apply_offset(dst, offset), 0, DAVSIM_STORE_TAG(shuffle), mask);             \
    }                                                                                                 \
    template <typename T, typename R>                                                                 \
    void name(__ubuf__ T* dst, const R& src, const vector_bool& mask) {                               \
        vsts(src, dst, 0, DAVSIM_STORE_TAG(shuffle), mask);                                           \
    }                                                                                                 \
    template <typename T, typename R>                                                                 \
    void name##_postupdate(__ubuf__ T*& dst, const R& src, int32_t offset, const vector_bool& mask) { \
        vsts(src, dst, offset, DAVSIM_STORE_TAG(shuffle), mask, POST_UPDATE);                         \
    }
#define DAVSIM_MASK_STORE(name, tag)                                                   \
    template <typename T, typename Offset = int32_t>                                   \
    void name(__ubuf__ T* dst, const vector_bool& src, Offset offset = {}) {           \
        psts(src, dst, davsim::get_mask_offset(offset), tag);                          \
    }                                                                                  \
    template <typename T>                                                              \
    void name##_postupdate(__ubuf__ T*& dst, const vector_bool& src, int32_t offset) { \
        psts(src, dst, offset, tag, POST_UPDATE);                                      \
    }
/// The last arguments are those that follow the strides in the call of the intrinsic.
#define DAVSIM_BLOCKS(suffix, Pointer, ...)                                                               \
    template <typename R, typename T>                                                                     \
    void asc_loadalign##suffix(R& dst, Pointer src, uint16_t block_stride, uint16_t repeat_stride,        \
                               const vector_bool& mask) {                                                 \
        vsldb(dst, src, davsim::pack_block_strides(block_stride, repeat_stride), __VA_ARGS__);            \
    }                                                                                                     \
    template <typename T, typename R>                                                                     \
    void asc_storealign##suffix(Pointer dst, const R& src, uint16_t block_stride, uint16_t repeat_stride, \
                                const vector_bool& mask) {                                                \
        vsstb(src, dst, davsim::pack_block_strides(block_stride, repeat_stride), __VA_ARGS__);            \
    }
#define DAVSIM_ADDRESS_REGISTER(bits)                        \
    DAVSIM_C_ALIAS(asc_update_addr_reg_b##bits, vag_b##bits) \
    DAVSIM_C_ALIAS(asc_create_iter_reg_b##bits, vag_b##bits)

// clang-format off
DAVSIM_LOAD(asc_loadalign, Copy)
DAVSIM_LOAD(asc_loadalign_upsample, Duplicate)
DAVSIM_LOAD(asc_loadalign_downsample, Even)
DAVSIM_LOAD(asc_loadalign_unpack, WidenLow)
DAVSIM_LOAD(asc_loadalign_unpack4, Widen4)
DAVSIM_LOAD(asc_loadalign_brc_elem, First)
DAVSIM_LOAD(asc_loadalign_brc_datablock, Block)
DAVSIM_LOAD(asc_loadalign_brc_elem2datablock, ElementToBlock)
DAVSIM_MASK_LOAD(, NORM)
DAVSIM_MASK_LOAD(_upsample, US)
DAVSIM_MASK_LOAD(_downsample, DS)
DAVSIM_STORE(asc_storealign, Copy)
DAVSIM_STORE(asc_storealign_pack, NarrowLow)
DAVSIM_STORE(asc_storealign_pack_quarter, Narrow4)
DAVSIM_MASK_STORE(asc_storealign, NORM)
DAVSIM_MASK_STORE(asc_storealign_pack, PK)
DAVSIM_BLOCKS(, __ubuf__ T*, mask)
DAVSIM_BLOCKS(_postupdate, __ubuf__ T*&, mask, POST_UPDATE)
DAVSIM_RETURNING_LOAD(asc_loadalign_datablock_strided, asc_loadalign, davsim::LoadResult<T>)
DAVSIM_ADDRESS_REGISTER(8) DAVSIM_ADDRESS_REGISTER(16) DAVSIM_ADDRESS_REGISTER(32)
DAVSIM_C_ALIAS(asc_mem_bar, mem_bar)

// Deprecated names.
DAVSIM_C_ALIAS(asc_loadalign_brc, asc_loadalign_brc_elem)
DAVSIM_C_ALIAS(asc_loadalign_brc_postupdate, asc_loadalign_brc_elem_postupdate)
DAVSIM_C_ALIAS(asc_loadalign_brc_v2, asc_loadalign_brc_datablock)
DAVSIM_C_ALIAS(asc_loadalign_brc_postupdate_v2, asc_loadalign_brc_datablock_postupdate)
DAVSIM_C_ALIAS(asc_loadalign_brc_v3, asc_loadalign_brc_elem2datablock)
DAVSIM_C_ALIAS(asc_loadalign_brc_postupdate_v3, asc_loadalign_brc_elem2datablock_postupdate)
DAVSIM_C_ALIAS(asc_loadalign_unpack_v2, asc_loadalign_unpack4)
DAVSIM_C_ALIAS(asc_loadalign_unpack_postupdate_v2, asc_loadalign_unpack4_postupdate)
DAVSIM_C_ALIAS(asc_storealign_pack_v2, asc_storealign_pack_quarter)
DAVSIM_C_ALIAS(asc_storealign_pack_postupdate_v2, asc_storealign_pack_quarter_postupdate)
    // clang-format on

    template <typename R, typename T, typename Offset = int32_t>
    void asc_loadalign_deintlv(R& dst0, davsim::VectorOf<R>& dst1, __ubuf__ T* src, Offset offset = {}) {
    vlds(dst0, dst1, davsim::apply_offset(src, offset), 0, DAVSIM_LOAD_TAG(Odd));
}
template <typename R, typename T>
void asc_loadalign_deintlv_postupdate(R& dst0, davsim::VectorOf<R>& dst1, __ubuf__ T*& src, int32_t offset) {
    vlds(dst0, dst1, src, offset, DAVSIM_LOAD_TAG(Odd), POST_UPDATE);
}

// The instructions of these three stores ignore their mask.
template <typename T, typename R, typename Offset = int32_t>
void asc_storealign_intlv(__ubuf__ T* dst, const R& src0, const davsim::VectorOf<R>& src1, Offset offset = {}) {
    vsts(src0, src1, davsim::apply_offset(dst, offset), 0, DAVSIM_STORE_TAG(ZipLow), vector_bool());
}
template <typename T, typename R, typename Offset = int32_t>
void asc_storealign_1st(__ubuf__ T* dst, const R& src, Offset offset = {}) {
    vsts(src, davsim::apply_offset(dst, offset), 0, DAVSIM_STORE_TAG(First), vector_bool());
}
template <typename T, typename R>
void asc_storealign_1st_postupdate(__ubuf__ T*& dst, const R& src, int32_t offset) {
    vsts(src, dst, offset, DAVSIM_STORE_TAG(First), vector_bool(), POST_UPDATE);
}

// Unaligned loads.

template <typename T, typename... Offset>
void asc_loadunalign_pre(vector_align& dst, __ubuf__ T* src, Offset... offset) {
    if constexpr (sizeof...(offset) == 0) vldas(dst, src);
    else vlda(dst, src, offset...);
}
template <typename R, typename T>
void asc_loadunalign(R& dst, vector_align& buffer, __ubuf__ T* src) {
    vldus(dst, buffer, src);
}
template <typename R, typename T>
void asc_loadunalign_postupdate(R& dst, vector_align& buffer, __ubuf__ T*& src, uint32_t count) {
    vldus(dst, buffer, src, count, POST_UPDATE);
}
template <typename R, typename T>
void asc_loadunalign_postupdate(R& dst, vector_align& buffer, __ubuf__ T* src, addr_reg& offset, uint32_t count) {
    vldu(dst, buffer, offset, src, count);
}
template <typename R, typename T>
void asc_load(R& dst, __ubuf__ T* src) {
    vector_align buffer;
    vldas(buffer, src);
    vldus(dst, buffer, src);
}
template <typename T>
davsim::LoadResult<T> asc_load(__ubuf__ T* src) {
    davsim::LoadResult<T> dst;
    asc_load(dst, src);
    return dst;
}

// Unaligned stores. An overload with no count or offset stores at the offset in AR.

template <typename T, typename R>
void asc_storeunalign(__ubuf__ T* dst, vector_align& buffer, const R& src, uint32_t count) {
    vstus(buffer, count, src, dst);
}
template <typename T, typename R>
void asc_storeunalign_postupdate(__ubuf__ T*& dst, vector_align& buffer, const R& src, uint32_t count) {
    vstus(buffer, count, src, dst, POST_UPDATE);
}
template <typename T, typename R>
void asc_storeunalign_postupdate(__ubuf__ T* dst, vector_align& buffer, const R& src, addr_reg& offset) {
    vstu(buffer, offset, src, dst, POST_UPDATE);
}
template <typename T, typename R>
void asc_storeunalign_postupdate(__ubuf__ T* dst, vector_align& buffer, const R& src) {
    vstur(buffer, src, dst, POST_UPDATE);
}
/// A pointer to bytes acts as a pointer to uint32_t.
template <typename T>
void asc_storeunalign_postupdate(__ubuf__ T*& dst, vector_align& buffer, const vector_bool& src) {
    auto* base = reinterpret_cast<__ubuf__ std::conditional_t<sizeof(T) == 1, uint32_t, T>*>(dst);
    pstu(buffer, src, base);
    dst = reinterpret_cast<__ubuf__ T*>(base);
}
template <typename T>
void asc_storeunalign_post(__ubuf__ T* dst, vector_align& buffer) {
    vstar(buffer, dst);
}
template <typename T, typename Offset>
void asc_storeunalign_post(__ubuf__ T* dst, vector_align& buffer, Offset offset) {
    vstas(buffer, davsim::apply_offset(dst, offset), 0);
}
template <typename T>
void asc_storeunalign_post_postupdate(__ubuf__ T*& dst, vector_align& buffer, int32_t offset) {
    vstas(buffer, dst, offset, POST_UPDATE);
}
template <typename T, typename R>
void asc_store(__ubuf__ T* dst, const R& src, uint32_t count = davsim::kVectorBytes / sizeof(T)) {
    vector_align buffer;
    vstus(buffer, count, src, dst, POST_UPDATE);
    vstas(buffer, dst, 0);
}

// The AR register, which counts the bytes that squeezing stores have appended.

inline void asc_clear_ar_spr() { sprclr(SPR_AR); }
inline int64_t asc_get_ar_spr() { return get_ar(); }
inline int64_t asc_get_squeeze_status() { return get_ar(); }
inline void asc_storealign_squeeze_status(__ubuf__ uint32_t* dst, int32_t offset = 0) { sprsts(SPR_AR, dst, offset); }
inline void asc_storealign_squeeze_status_postupdate(__ubuf__ uint32_t*& dst, int32_t offset) {
    sprsts(SPR_AR, dst, offset, POST_UPDATE);
}
inline void asc_squeeze_and_storeunalign_init() { sprclr(SPR_AR); }
template <typename T, typename R>
void asc_squeeze_and_storeunalign(__ubuf__ T* dst_addr, R& dst, vector_align& buffer, const davsim::VectorOf<R>& src,
                                  const vector_bool& mask) {
    // vsqz does not take pairs of 4-bit elements, so they move as bytes.
    using Vector = std::conditional_t<sizeof(T) == 1, vector_u8, davsim::VectorOf<R>>;
    vsqz(reinterpret_cast<Vector&>(dst), reinterpret_cast<const Vector&>(src), mask, MODE_STORED);
    vstur(buffer, dst, dst_addr, POST_UPDATE);
}
template <typename T>
void asc_squeeze_and_storeunalign_finalize(__ubuf__ T* dst, vector_align& buffer) {
    vstar(buffer, dst);
}

// Gathers and scatters.

template <typename R, typename T, typename Indices>
void asc_gather(R& dst, __ubuf__ T* src, const Indices& index, const vector_bool& mask) {
    if constexpr (sizeof(T) == 2 && sizeof(davsim::LaneType<Indices>) == 4) vgather2_bc(dst, src, index, mask);
    else vgather2(dst, src, index, mask);
}
template <typename R, typename Indices>
void asc_gather(R& dst, const davsim::VectorOf<R>& src, const Indices& index) {
    vselr(dst, src, index);
}
template <typename R, typename Indices>
davsim::VectorOf<R> asc_gather(const R& src, const Indices& index) {
    davsim::VectorOf<R> dst;
    vselr(dst, src, index);
    return dst;
}
DAVSIM_RETURNING_LOAD(asc_gather, asc_gather, davsim::LoadResult<T>)

template <typename R, typename T, typename... Mask>
void asc_gather_datablock(R& dst, __ubuf__ T* src, const vector_u32& index, const Mask&... mask) {
    vgatherb(dst, src, index, mask...);
}
DAVSIM_RETURNING_LOAD(asc_gather_datablock, asc_gather_datablock, davsim::LoadResult<T>)

template <typename T, typename R, typename Indices>
void asc_scatter(__ubuf__ T* dst, const R& src, const Indices& index, const vector_bool& mask) {
    vscatter(src, dst, index, mask);
}
/// The deprecated order of the parameters.
template <typename R, typename T, typename Indices>
void asc_scatter(const R& src, __ubuf__ T* dst, const Indices& index, const vector_bool& mask) {
    vscatter(src, dst, index, mask);
}

#undef DAVSIM_LOAD_TAG
#undef DAVSIM_STORE_TAG
#undef DAVSIM_RETURNING_LOAD
#undef DAVSIM_LOAD
#undef DAVSIM_MASK_LOAD
#undef DAVSIM_STORE
#undef DAVSIM_MASK_STORE
#undef DAVSIM_BLOCKS
#undef DAVSIM_ADDRESS_REGISTER
