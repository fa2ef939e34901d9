// The tiling data classes of host_api/tiling_data.h.
#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "host_api/tiling_data.h"

namespace optiling {

size_t TilingDef::add_member(const char* name, davsim::TilingField::Kind kind, uint32_t size, uint32_t count) {
    const size_t offset = (bytes_.size() + size - 1) / size * size;
    members_.push_back({{name, kind, size, count}, offset, 0});
    bytes_.resize(offset + size * std::max(count, 1U));
    return offset;
}

size_t TilingDef::add_nested_struct(const char* name, const TilingDef& member) {
    const size_t offset = GetDataSize();
    members_.push_back({{name}, offset, reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(this)});
    bytes_.resize(offset + member.GetDataSize());
    return offset;
}

void TilingDef::save_fields(uint8_t* buffer, const std::string& prefix) const {
    std::memmove(buffer, locate_member(0), bytes_.size());
    for (const Member& member : members_) {
        davsim::TilingField field = member.field;
        field.name.insert(0, prefix);
        field.address = buffer + member.offset;
        if (member.nested_offset != 0) get_nested_object(member).save_fields(buffer + member.offset, field.name + '.');
        else davsim::record_tiling_field(field);
    }
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
    if (capacity < GetDataSize())
        throw std::length_error(
            fmt::format("{} takes {} bytes, but SaveToBuffer has {}", name_, GetDataSize(), capacity));
    save_fields(static_cast<uint8_t*>(buffer), "");
}

void TilingDef::SetDataPtr(void* buffer) {
    external_buffer_ = static_cast<uint8_t*>(buffer);
    for (const Member& member : members_) {
        if (member.nested_offset != 0)
            const_cast<TilingDef&>(get_nested_object(member)).SetDataPtr(external_buffer_ + member.offset);
    }
    save_fields(external_buffer_, "");
}

}  // namespace optiling
