// The vendor's spellings of standard type traits and small helpers.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

namespace AscendC {

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;
template <bool condition, typename T, typename U>
using Conditional = std::conditional<condition, T, U>;
template <typename T>
using PrimT = T;

template <typename T, typename... Types>
constexpr bool SupportType() {
    return (std::is_same_v<T, Types> || ...);
}

template <typename T, int... sizes>
constexpr bool SupportBytes() {
    return ((sizeof(T) == sizes) || ...);
}

namespace Std {
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::conditional, std::conditional_t,
    std::decay, std::decay_t, std::enable_if, std::enable_if_t, std::remove_const, std::remove_const_t, std::remove_cv,
    std::remove_cv_t, std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t,
    std::remove_volatile, std::remove_volatile_t, std::tuple_element, std::tuple_element_t;
using std::bool_constant, std::declval, std::false_type, std::forward, std::forward_as_tuple, std::get,
    std::index_sequence, std::integral_constant, std::make_index_sequence, std::make_tuple, std::move, std::tie,
    std::ignore, std::true_type, std::tuple, std::void_t;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const, std::is_const_v,
    std::is_convertible, std::is_convertible_v, std::is_pointer, std::is_pointer_v, std::is_reference,
    std::is_reference_v, std::is_same, std::is_same_v, std::is_void, std::is_void_v, std::tuple_size, std::tuple_size_v;

template <typename T>
using remove_cvref = std::remove_cv<std::remove_reference_t<T>>;
template <typename T>
using remove_cvref_t = typename remove_cvref<T>::type;
template <typename... T>
constexpr bool always_false_v = false;
template <typename T>
using is_integral = std::is_integral<T>;
template <typename T>
constexpr bool is_integral_v = is_integral<T>::value;
template <typename T>
using is_floating_point = bool_constant<SupportType<remove_cv_t<T>, _Float16, __bf16, float, double, long double>()>;
template <typename T>
constexpr bool is_floating_point_v = is_floating_point<T>::value;
template <typename T>
struct is_tuple : false_type {};
template <typename... T>
struct is_tuple<tuple<T...>> : true_type {};
template <typename T>
constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;
template <typename T, typename U>
using IsSame = bool_constant<is_same_v<T, U>>;
template <typename T, typename U>
using IsNotSame = bool_constant<!is_same_v<T, U>>;
template <typename T, typename... Types>
using is_one_of = bool_constant<SupportType<T, Types...>()>;
template <typename T, typename... Types>
constexpr bool is_one_of_v = SupportType<T, Types...>();
template <typename T, T value, T... candidates>
constexpr bool is_one_of_value_v = ((value == candidates) || ...);
template <typename T, T value, T... candidates>
using is_one_of_value = bool_constant<is_one_of_value_v<T, value, candidates...>>;
template <size_t value>
using Int = integral_constant<size_t, value>;

template <typename T, typename U>
constexpr auto min(T a, U b) {
    return a < b ? a : b;
}

template <typename T, typename U>
constexpr auto max(T a, U b) {
    return a > b ? a : b;
}

template <typename T, typename U>
constexpr auto divide(T a, U b) {
    return a / b;
}

template <typename T, typename U>
constexpr auto ceil_division(T a, U b) {
    return (a + b - 1) / b;
}

template <typename T, typename U>
constexpr auto ceil_align(T a, U b) {
    return ceil_division(a, b) * b;
}

/// Unlike ceil_division, this cannot overflow, and returns 0 if `b` is 0. Neither argument may be negative.
template <typename T, typename U>
constexpr auto ceil_div(T a, U b) {
    return b == 0 ? 0 : a / b + (a % b != 0 ? 1 : 0);
}

template <typename T>
constexpr T abs(T value) {
    return value <= T{} ? T{} - value : value;
}

template <typename T>
T sqrt(T value) {
    return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
}
}  // namespace Std

}  // namespace AscendC
