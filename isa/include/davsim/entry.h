// Calls a kernel with arguments that are known only at run time, such as those of a case file.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace davsim {

struct Argument {
    uint64_t integer;  ///< a tensor address or an integer value
    double floating_point;
};

struct Entry {
    enum ParameterKind : uint8_t { kPointer, kInteger, kFloatingPoint, kStruct };
    uint32_t parameter_count;
    const ParameterKind* parameters;
    const uint32_t* sizes;
    void (*call)(const Argument* arguments);
};

template <auto kernel, typename Signature = decltype(kernel)>
struct EntryOf;

template <auto kernel, typename... Parameters>
struct EntryOf<kernel, void (*)(Parameters...)> {
    template <typename T>
    static constexpr Entry::ParameterKind get_parameter_kind() {
        if (std::is_pointer_v<T>) return Entry::kPointer;
        if (std::is_class_v<T>) return Entry::kStruct;
        return std::is_integral_v<T> || std::is_enum_v<T> ? Entry::kInteger : Entry::kFloatingPoint;
    }

    template <typename T>
    static T convert_argument(const Argument& argument) {
        if constexpr (get_parameter_kind<T>() == Entry::kPointer) return reinterpret_cast<T>(argument.integer);
        else if constexpr (get_parameter_kind<T>() == Entry::kStruct)
            return *reinterpret_cast<const T*>(argument.integer);
        else if constexpr (get_parameter_kind<T>() == Entry::kInteger) return static_cast<T>(argument.integer);
        else return static_cast<T>(argument.floating_point);
    }

    template <std::size_t... index>
    static void call_kernel([[maybe_unused]] const Argument* arguments, std::index_sequence<index...> /*indices*/) {
        kernel(convert_argument<Parameters>(arguments[index])...);
    }

    // Each array ends in a dummy element, because C++ forbids empty arrays.
    static constexpr Entry::ParameterKind kKinds[] = {get_parameter_kind<Parameters>()..., Entry::kInteger};
    static constexpr uint32_t kSizes[] = {sizeof(Parameters)..., 0};
    static constexpr Entry kEntry = {sizeof...(Parameters), kKinds, kSizes, [](const Argument* arguments) {
                                         call_kernel(arguments, std::index_sequence_for<Parameters...>{});
                                     }};
};

}  // namespace davsim
