#include "sim/checkers/ub_shadow.h"

namespace davsim::checkers {

UbShadow::UbShadow(const machine::CoreView& core)
    : core_(core), size_(core.get_ub().size), undefined_(size_ / 64, ~0ULL), block_origins_(size_ / kBlockBytes + 1) {
    // An access past the end of UB is reported separately, so those bytes count as defined.
    undefined_.resize(undefined_.size() + kVectorBytes / 64 + 2);
}

template <typename Visit>
void UbShadow::for_each_word(uint64_t pointer, uint64_t byte_count, Visit visit) const {
    const uint64_t begin = get_ub_offset(pointer);
    ByteMap::for_each_word(begin, std::min<uint64_t>(begin + byte_count, size_), visit);
}

template <typename Visit>
void UbShadow::for_each_word(const ByteMap& pattern, Visit visit) const {
    const uint64_t end = std::min<uint64_t>(pattern.end(), size_) / ByteMap::kWordBytes;
    const uint64_t* bits = pattern.get_words().data();
    for (uint64_t word = pattern.get_first_word(); word < end; ++word) visit(word, *bits++);
}

bool UbShadow::is_within_buffer(uint64_t pointer, uint64_t byte_count) const {
    const machine::UbBuffer* buffer = core_.buffers.find_buffer(pointer);
    const uint64_t begin = get_ub_offset(pointer);
    return buffer == nullptr || (begin >= buffer->begin && begin + byte_count <= buffer->begin + buffer->byte_count);
}

bool UbShadow::is_clean(uint64_t pointer, uint64_t byte_count) const {
    if (!is_within_buffer(pointer, byte_count)) return false;
    uint64_t undefined_bits = 0;
    for_each_word(pointer, byte_count,
                  [&](uint64_t word, uint64_t bits) { undefined_bits |= undefined_[word] & bits; });
    return undefined_bits == 0;
}

void UbShadow::mark_defined(uint64_t pointer, uint64_t byte_count) {
    uint64_t* const words = undefined_.data();
    for_each_word(pointer, byte_count, [words](uint64_t word, uint64_t bits) { words[word] &= ~bits; });
}

bool UbShadow::is_clean(const Access& access) const {
    if (!is_within_buffer(access.address, access.byte_count)) return false;
    uint64_t undefined_bits = 0;
    for_each_word(*access.pattern, [&](uint64_t word, uint64_t bits) { undefined_bits |= undefined_[word] & bits; });
    return undefined_bits == 0;
}

void UbShadow::mark_defined(const ByteMap& pattern) {
    uint64_t* const words = undefined_.data();
    for_each_word(pattern, [words](uint64_t word, uint64_t bits) { words[word] &= ~bits; });
}

void UbShadow::mark_undefined(uint64_t pointer, uint64_t byte_count, OriginId origin) {
    for_each_word(pointer, byte_count, [&](uint64_t word, uint64_t bits) {
        undefined_[word] |= bits;
        if (static_cast<uint32_t>(bits) != 0) block_origins_[2 * word] = origin;
        if (bits >> kBlockBytes != 0) block_origins_[2 * word + 1] = origin;
    });
}

ByteSet UbShadow::get_out_of_bounds_bytes(uint64_t pointer) const {
    if (is_within_buffer(pointer, kVectorBytes)) return {};
    const machine::UbBuffer& buffer = *core_.buffers.find_buffer(pointer);
    const auto get_bytes_below = [&](uint64_t limit) {
        return ByteSet::make_prefix(
            std::clamp<int64_t>(static_cast<int64_t>(limit - get_ub_offset(pointer)), 0, kVectorBytes));
    };
    return get_bytes_below(buffer.begin) | ~get_bytes_below(buffer.begin + buffer.byte_count);
}

void UbShadow::write_taint(uint64_t pointer, const ByteSet& written, const Taint& taint,
                           const InstructionInfo& writer) {
    written.for_each_run([&](uint32_t offset, uint32_t byte_count) { mark_defined(pointer + offset, byte_count); });
    (written & taint.bytes).for_each_run([&](uint32_t offset, uint32_t byte_count) {
        mark_undefined(pointer + offset, byte_count, taint.origin);
    });
    // A scatter passes the lane's address minus the lane's offset as `pointer`, which may therefore precede the buffer.
    (written & get_out_of_bounds_bytes(pointer)).for_each_run([&](uint32_t offset, uint32_t byte_count) {
        if (!is_within_buffer(pointer + offset, byte_count))
            mark_undefined(pointer + offset, byte_count, intern_ub_origin(TaintOrigin::kOverrunStore, writer, pointer));
    });
}

ByteSet UbShadow::get_undefined_bytes(uint32_t offset) const {
    ByteSet set;
    const uint64_t* const words = &undefined_[offset / 64];
    for (size_t i = 0; i < set.words.size(); ++i)
        set.words[i] = words[i] >> offset % 64 | words[i + 1] << 1U << (63 - offset % 64);
    return set;
}

Taint UbShadow::read_taint(uint64_t pointer, uint32_t byte_count, const InstructionInfo& reader) {
    const uint32_t offset = get_ub_offset(pointer);
    if (offset >= size_ || is_clean(pointer, byte_count)) return {};
    const ByteSet out_of_bounds = get_out_of_bounds_bytes(pointer);
    const ByteSet undefined = (get_undefined_bytes(offset) | out_of_bounds) & ByteSet::make_prefix(byte_count);
    const uint32_t first = undefined.find_next(0);
    if (first == kVectorBytes) return {};
    if (out_of_bounds.test(first)) return {undefined, intern_ub_origin(TaintOrigin::kOutOfBoundsRead, reader, pointer)};
    const OriginId origin = block_origins_[(offset + first) / kBlockBytes];
    return {undefined, origin == kNeverWritten ? intern_ub_origin(TaintOrigin::kUnwritten, reader, pointer) : origin};
}

OriginId UbShadow::intern_ub_origin(TaintOrigin::Cause cause, const InstructionInfo& instruction_info,
                                    uint64_t pointer) {
    const auto [entry, is_new] = origin_ids_.try_emplace(
        {cause, instruction_info.site, MemorySpace::UB, get_ub_buffer_id(pointer)}, origins_.size());
    if (is_new) {
        TaintOrigin origin{cause, instruction_info, core_.get_block()};
        if (const machine::UbBuffer* buffer = core_.buffers.find_buffer(pointer)) origin.buffer = *buffer;
        origins_.push_back(std::make_shared<TaintOrigin>(std::move(origin)));
    }
    return entry->second;
}

OriginId UbShadow::intern_gm_origin(TaintOrigin::Cause cause, const InstructionInfo& instruction_info,
                                    const machine::Allocation& allocation) {
    const auto [entry, is_new] = origin_ids_.try_emplace(
        {cause, instruction_info.site, MemorySpace::GM, allocation.get_index()}, origins_.size());
    if (is_new)
        origins_.push_back(std::make_shared<TaintOrigin>(
            TaintOrigin{cause, instruction_info, core_.get_block(), {}, allocation.get_name()}));
    return entry->second;
}

OriginId UbShadow::import_origin(const machine::UndefinedRanges::OriginPointer& source) {
    const auto [entry, is_new] = imported_ids_.try_emplace(get_taint_origin(source), origins_.size());
    if (is_new) origins_.push_back(source);
    return entry->second;
}

}  // namespace davsim::checkers
