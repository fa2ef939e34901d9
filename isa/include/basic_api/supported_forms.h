// Turns the rows of davsim/supported_forms.def into checks. Each row is a template, so that it is evaluated when a
// call is instantiated, as the vendor's assertions are, and once for each type. basic_api/cast_rules.h has the casts.
#pragma once

#include "basic_api/reg/distributions.h"
#include "basic_api/reg/registers.h"
#include "davsim/form_terms.h"
#include "davsim/rules.h"
#include "intrinsics/simt/atomics.h"

namespace davsim {

namespace forms {

using AscendC::ReduceType, AscendC::RoundMode;
using AscendC::Reg::LoadDist, AscendC::Reg::MaskDist, AscendC::Reg::MaskMergeMode, AscendC::Reg::MemType,
    AscendC::Reg::RegLayout, AscendC::Reg::StoreDist;
using half2 = ShortVector<half, 2>;
using bfloat16x2_t = ShortVector<bfloat16_t, 2>;
using float2 = ShortVector<float, 2>;

template <typename First, typename Second>
struct Pair;
template <size_t size>
struct Bytes;
template <MemType src, MemType dst>
struct Barrier;

#define DAVSIM_ROW(scope, call, subject, Parameter, test, ...)                                                    \
    template <Parameter actual>                                                                                   \
    struct scope##_##call##_##subject {                                                                           \
        static constexpr bool kIsSupported = test<actual, __VA_ARGS__>;                                           \
        static_assert(kIsSupported,                                                                               \
                      DAVSIM_SCOPE_##scope #call ": " DAVSIM_SUBJECT_##subject " must be one of: " #__VA_ARGS__); \
    };
#define DAVSIM_TYPES(scope, call, subject, ...) DAVSIM_ROW(scope, call, subject, typename, kIsOneOf, __VA_ARGS__)
#define DAVSIM_VALUES(scope, call, subject, ...) DAVSIM_ROW(scope, call, subject, auto, kEqualsOneOf, __VA_ARGS__)
#define DAVSIM_UB_TYPES(scope, call, ...)                                                          \
    template <typename T>                                                                          \
    void check_memory_space_##call(T* address) {                                                   \
        if (!kIsOneOf<AtomicValue<T>, __VA_ARGS__> && get_ub_buffer_id(get_address(address)) != 0) \
            report_rule<rule::kBadParameterElementType>(#call, DAVSIM_STRINGIFY(__VA_ARGS__));     \
    }
#define DAVSIM_EXTENSION_TYPES(scope, call, extension, ...)                                          \
    template <typename T>                                                                            \
    void check_extension_##scope##_##call() {                                                        \
        if constexpr (!has_extension::extension && kIsOneOf<T, __VA_ARGS__>)                         \
            report_missing_on_soc(DAVSIM_SCOPE_##scope #call " for " DAVSIM_STRINGIFY(__VA_ARGS__)); \
    }
#define DAVSIM_ALIAS(...)
#define DAVSIM_SIMT_ALIAS(...)
#include "davsim/supported_forms.def"
#undef DAVSIM_ROW
#undef DAVSIM_TYPES
#undef DAVSIM_VALUES
#undef DAVSIM_UB_TYPES
#undef DAVSIM_EXTENSION_TYPES
#undef DAVSIM_ALIAS
#undef DAVSIM_SIMT_ALIAS

/// `mode` is a MaskMergeMode, or a pointer to a structure that has one.
template <typename Mode>
constexpr MaskMergeMode get_merge_mode(Mode mode) {
    if constexpr (std::is_pointer_v<Mode>) return mode->mrgMode;
    else return mode;
}

}  // namespace forms

/// A register to which the rows of the Reg API do not apply. The C API, the compiler's intrinsics and the tensor calls
/// are built on that API, but each supports its own types.
template <typename T, int count>
struct UncheckedRegister {
    using ActualT = T;
    operator Register&() { return reg[0]; }
    operator const Register&() const { return reg[0]; }
    Register reg[count];
};

template <typename R>
constexpr bool kIsChecked = false;
template <typename T, const AscendC::Reg::RegTrait& trait>
constexpr bool kIsChecked<AscendC::Reg::RegTensor<T, trait>> = true;

/// Views a RegTensor as an UncheckedRegister. Any other argument is returned as it is.
template <typename Argument>
[[gnu::always_inline]] inline auto& skip_form_check(Argument&& argument) {
    using Plain = std::remove_cv_t<std::remove_reference_t<Argument>>;
    if constexpr (kIsChecked<Plain>)
        return reinterpret_cast<UncheckedRegister<Element<Plain>, Plain::REG_NUM>&>(const_cast<Plain&>(argument));
    else return argument;
}

}  // namespace davsim

/// Checks a type or a value against one row.
#define DAVSIM_CHECK(scope, call, subject, ...) \
    static_assert(sizeof(::davsim::forms::scope##_##call##_##subject<__VA_ARGS__>) != 0)
#define DAVSIM_CHECK_PAIR(scope, call, subject, ...) \
    DAVSIM_CHECK(scope, call, subject, ::davsim::forms::Pair<__VA_ARGS__>)

/// `T` is a template argument or a pointer's type, and `R` is the register whose elements it describes.
#define DAVSIM_CHECK_MATCH(call, T, R)                                                                           \
    static_assert(!::davsim::kIsChecked<R> ||                                                                    \
                      ::davsim::kIsOneOf<std::remove_cv_t<T>, ::AscendC::Reg::DefaultType, typename R::ActualT>, \
                  "Reg::" #call ": a template argument or a pointer must have the element type of its register")

/// Checks against one row of the Reg API, unless `R` is an UncheckedRegister or a MaskReg.
#define DAVSIM_CHECK_REG(call, R, subject, ...)        \
    if constexpr (::davsim::kIsChecked<R>) {           \
        DAVSIM_CHECK(Reg, call, subject, __VA_ARGS__); \
    }
/// The checks of `T` and of the element type of `R`.
#define DAVSIM_CHECK_ELEMENT(call, T, R)                        \
    if constexpr (::davsim::kIsChecked<R>) {                    \
        DAVSIM_CHECK_MATCH(call, T, R);                         \
        DAVSIM_CHECK(Reg, call, element, ::davsim::Element<R>); \
    }
#define DAVSIM_CHECK_MERGE(call, R, mode) DAVSIM_CHECK_REG(call, R, merge, ::davsim::forms::get_merge_mode(mode))
