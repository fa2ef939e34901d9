// The names and addresses of tiling data fields, so that a report can show them and a case can override them.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace davsim {

struct TilingField {
    enum Kind : uint8_t { kSigned, kUnsigned, kFloat, kBool };

    std::string name;  ///< dot-separated if the field is nested
    Kind kind = kUnsigned;
    uint32_t size = 0;   ///< of one element
    uint32_t count = 0;  ///< 0 if the field is not an array
    const void* address = nullptr;

    template <typename T>
    static constexpr Kind get_kind() {
        if constexpr (std::is_enum_v<T>) return get_kind<std::underlying_type_t<T>>();
        else if (std::is_same_v<T, bool>) return kBool;
        else if (std::is_floating_point_v<T>) return kFloat;
        else return std::is_signed_v<T> ? kSigned : kUnsigned;
    }
};

/// Records `field` if its address is inside the tiling data of the launch.
void record_tiling_field(TilingField field);

/// Records the fields of a plain struct, using the print calls that `__builtin_dump_struct` generates for it.
class FieldCollector {
public:
    /// `address_offset` is the object's final address minus its current address.
    explicit FieldCollector(std::ptrdiff_t address_offset = 0) : address_offset_(address_offset) {}

    template <typename T>
    void add_fields(const std::string& name, const T& value) {
        using Element = std::remove_all_extents_t<T>;
        if constexpr (std::is_arithmetic_v<Element> || std::is_enum_v<Element>) {
            record_tiling_field({name, TilingField::get_kind<Element>(), sizeof(Element),
                                 std::is_array_v<T> ? uint32_t{sizeof(T) / sizeof(Element)} : 0,
                                 reinterpret_cast<const char*>(&value) + address_offset_});
        } else if constexpr (std::is_array_v<T>) {
            for (size_t i = 0; i < std::extent_v<T>; ++i) add_fields(name + '[' + std::to_string(i) + ']', value[i]);
        } else if constexpr (std::is_class_v<T> && std::is_trivially_copyable_v<T>) {
            FieldCollector inner(address_offset_);
            inner.prefixes_ = {name.empty() ? name : name + '.'};
            __builtin_dump_struct(&value, [&](const auto&... arguments) { inner.handle_dump_call(arguments...); });
        }
    }

private:
    /// Starts a nested struct. The overload with `name` is for a member, and the overload without it for a base class.
    void handle_dump_call(const char* /*format*/, const char* indent, const char* /*type*/, const char* name) {
        prefixes_.push_back(get_prefix(indent) + name + '.');
    }
    void handle_dump_call(const char* /*format*/, const char* indent, const char* /*type*/) {
        prefixes_.push_back(get_prefix(indent));
    }
    template <typename T>
    void handle_dump_call(const char* format, const char* indent, const char* /*type*/, const char* name,
                          const T& value) {
        // Clang passes a value that it cannot format, such as an array, by address.
        if constexpr (!std::is_pointer_v<T>) {
            add_fields(get_prefix(indent) + name, value);
        } else if constexpr (std::is_object_v<std::remove_pointer_t<T>>) {
            if (std::strchr(format, '*') != nullptr) add_fields(get_prefix(indent) + name, *value);
        }
    }
    void handle_dump_call(const char* /*format*/, const char* /*indent or type*/ = nullptr) {}
    /// Bit fields are skipped, because they have no address.
    template <typename T>
    void handle_dump_call(const char* /*format*/, const char* /*indent*/, const char* /*type*/, const char* /*name*/,
                          size_t /*width*/, T /*value*/) {}

    std::string get_prefix(const char* indent) {
        prefixes_.resize(std::strlen(indent) / 2);
        return prefixes_.back();
    }

    std::ptrdiff_t address_offset_;
    std::vector<std::string> prefixes_;
};

}  // namespace davsim
