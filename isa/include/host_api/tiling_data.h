// Tiling data classes. Each records its list of members, from which the kernel's struct of the same name is generated.
#pragma once

#include "host_api/op_impl.h"

namespace optiling {

/// Members are laid out in order at their natural alignment. Nested classes are 8-byte aligned, and the size is a
/// multiple of 8.
class TilingDef {
public:
    struct Member {
        davsim::TilingField field;
        size_t offset;
        std::ptrdiff_t nested_offset;  ///< offset from this object to a member of class type; else 0
    };

    size_t GetDataSize() const { return (bytes_.size() + 7) / 8 * 8; }
    const char* GetTilingClassName() const { return name_; }
    /// Aborts the tiling if `capacity` is too small.
    void SaveToBuffer(void* buffer, size_t capacity) const;
    /// Stores the members in `buffer` from now on.
    void SetDataPtr(void* buffer);

    const std::vector<Member>& get_members() const { return members_; }
    const TilingDef& get_nested_object(const Member& member) const {
        return *reinterpret_cast<const TilingDef*>(reinterpret_cast<const char*>(this) + member.nested_offset);
    }

protected:
    explicit TilingDef(const char* name) : name_(name) {}

    /// Both functions return the offset of the new member.
    size_t add_member(const char* name, davsim::TilingField::Kind kind, uint32_t size, uint32_t count);
    size_t add_nested_struct(const char* name, const TilingDef& member);
    uint8_t* locate_member(size_t offset) const {
        return (external_buffer_ != nullptr ? external_buffer_ : bytes_.data()) + offset;
    }

private:
    void save_fields(uint8_t* buffer, const std::string& prefix) const;

    const char* name_;
    std::vector<Member> members_;
    mutable std::vector<uint8_t> bytes_;
    uint8_t* external_buffer_ = nullptr;
};

}  // namespace optiling

namespace davsim {
/// `registration_name` is an operator type, optionally followed by `_` and a tiling key.
void add_tiling_class(const char* registration_name, optiling::TilingDef* (*factory)());
}  // namespace davsim

#define BEGIN_TILING_DATA_DEF(Class)             \
    class Class : public ::optiling::TilingDef { \
    public:                                      \
        Class() : TilingDef(#Class) {}           \
        explicit Class(void* buffer) : Class() { \
            if (buffer) SetDataPtr(buffer);      \
        }

#define END_TILING_DATA_DEF \
    }                       \
    ;

#define TILING_DATA_FIELD_DEF(T, name)                                                        \
    void set_##name(T value) { *reinterpret_cast<T*>(locate_member(davsim_##name)) = value; } \
    T get_##name() const { return *reinterpret_cast<T*>(locate_member(davsim_##name)); }      \
    size_t davsim_##name = add_member(#name, ::davsim::TilingField::get_kind<T>(), sizeof(T), 0);

// The getter returns the array itself rather than a pointer, so that subscripts are checked.
#define TILING_DATA_FIELD_DEF_ARR(T, count, name)                                                          \
    void set_##name(const T* values) { std::memmove(get_##name(), values, sizeof(T) * (count)); }          \
    T(&get_##name() const)[count] { return *reinterpret_cast<T(*)[count]>(locate_member(davsim_##name)); } \
    size_t davsim_##name = add_member(#name, ::davsim::TilingField::get_kind<T>(), sizeof(T), count);

#define TILING_DATA_FIELD_DEF_STRUCT(Class, name) \
    Class name;                                   \
    size_t davsim_##name = add_nested_struct(#name, name);

#define REGISTER_TILING_DATA_CLASS(use, Class)                       \
    static const bool DAVSIM_UNIQUE(davsim_tiling_class_) =          \
        (::davsim::add_tiling_class(#use,                            \
                                    []() -> ::optiling::TilingDef* { \
                                        static Class sample;         \
                                        return &sample;              \
                                    }),                              \
         true);
