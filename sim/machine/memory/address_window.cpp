#include "sim/machine/memory/address_window.h"

#include <sys/mman.h>

#include <iterator>
#include <map>
#include <mutex>

namespace davsim::machine {
namespace {

#if __has_feature(thread_sanitizer)
// ThreadSanitizer has shadow memory for only a few ranges of addresses.
constexpr uint64_t kWindowBegin = 0x0010'0000'0000, kWindowEnd = 0x0080'0000'0000;
#else
// Above AddressSanitizer's shadow memory; below its heap, the executable and the default range of mmap.
constexpr uint64_t kWindowBegin = 0x3000'0000'0000, kWindowEnd = 0x5000'0000'0000;
#endif

struct AddressWindow {
    std::mutex mutex;
    std::map<uint64_t, uint64_t> mapping_sizes;  ///< by address
    uint64_t next_slot = kWindowBegin;
};

/// Never destroyed, because a program's static destructors may free memory.
AddressWindow& get_address_window() {
    static auto* const window = new AddressWindow;
    return *window;
}

/// The size of a mapping of `byte_count` bytes with both of its margins.
uint64_t compute_slot_size(uint64_t byte_count) {
    return (byte_count + kMappingMargin - 1) / kMappingMargin * kMappingMargin + 2 * kMappingMargin;
}

}  // namespace

uint8_t* map_with_margins(uint64_t byte_count) {
    if (byte_count > (kWindowEnd - kWindowBegin) / 2) return nullptr;
    AddressWindow& window = get_address_window();
    const std::scoped_lock lock(window.mutex);
    const uint64_t slot_size = compute_slot_size(byte_count);
    for (int wrap_count = 0; wrap_count < 2;) {
        const uint64_t slot = window.next_slot;
        window.next_slot += slot_size;
        if (window.next_slot > kWindowEnd) {
            window.next_slot = kWindowBegin;
            ++wrap_count;
            continue;
        }
        if (const auto above = window.mapping_sizes.lower_bound(window.next_slot + kMappingMargin);
            above != window.mapping_sizes.begin()) {
            const auto [address, size] = *std::prev(above);
            if (const uint64_t end = address - kMappingMargin + compute_slot_size(size); end > slot) {
                window.next_slot = end;
                continue;
            }
        }
        void* const hint = reinterpret_cast<void*>(slot + kMappingMargin);
        void* const mapping = mmap(hint, byte_count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapping == MAP_FAILED) return nullptr;
        if (mapping == hint) {
            madvise(mapping, byte_count, MADV_HUGEPAGE);
            window.mapping_sizes.emplace(slot + kMappingMargin, byte_count);
            return static_cast<uint8_t*>(mapping);
        }
        // Another mapping of the process occupies the slot.
        munmap(mapping, byte_count);
    }
    return nullptr;
}

void unmap_with_margins(uint8_t* mapping) {
    AddressWindow& window = get_address_window();
    const std::scoped_lock lock(window.mutex);
    munmap(mapping, window.mapping_sizes.extract(reinterpret_cast<uint64_t>(mapping)).mapped());
}

}  // namespace davsim::machine
