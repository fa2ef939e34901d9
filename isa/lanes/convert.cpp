// Type conversions. Elements are widened exactly, rounded to the destination's encoding, then packed, so each type
// needs only a decoder and an encoder. The most common type pairs have a fast path.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "isa/dtype.h"
#include "isa/lanes/float_formats.h"
#include "isa/lanes/lanes.h"
#include "isa/unsupported.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/lanes/convert.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace davsim::HWY_NAMESPACE {
namespace {

using namespace number;

template <typename To, typename From, typename Function>
DAVSIM_LANE void transform_elements(void* dst, const void* src, uint32_t count, Function function) {
#pragma clang loop vectorize(assume_safety) interleave(disable) vectorize_width(64 / std::max(sizeof(To), sizeof(From)))
    for (uint32_t i = 0; i < count; ++i)
        static_cast<To*>(dst)[i] = static_cast<To>(function(static_cast<const From*>(src)[i]));
}

template <typename To, typename From>
void cast_elements(void* dst, const void* src, uint32_t count) {
    transform_elements<To, From>(dst, src, count, [](From x) { return x; });
}

bool is_integer_type(DType type) { return is_integer(type) || type == DType::I4x2; }
bool is_signed(DType type) { return is_signed_integer(type) || type == DType::I4x2; }
uint32_t get_bit_width(DType type) { return is_four_bits(type) ? 4 : 8 * get_element_size(type); }
uint64_t get_max_value(DType type) { return ~0ULL >> (64 - get_bit_width(type) + (is_signed(type) ? 1 : 0)); }
int64_t get_min_value(DType type) { return is_signed(type) ? static_cast<int64_t>(~get_max_value(type)) : 0; }

/// Expands each element of `src` to one `Word`: the value of an integer, or the bit pattern of a float. The capacity of
/// `elements` must be `count` rounded up to an even number.
template <typename Word>
void unpack_elements(Word* elements, const uint8_t* src, uint32_t count, DType type) {
    if (is_four_bits(type)) {
        const Word sign = is_signed(type) ? 8 : 0;
        for (uint32_t i = 0; i < (count + 1) / 2; ++i) {
            elements[2 * size_t{i}] = ((src[i] & 15) ^ sign) - sign;
            elements[2 * size_t{i} + 1] = (src[i] >> 4 ^ sign) - sign;
        }
        return;
    }
    switch (type) {
        case DType::I8: return cast_elements<Word, int8_t>(elements, src, count);
        case DType::I16: return cast_elements<Word, int16_t>(elements, src, count);
        case DType::U16: return cast_elements<Word, uint16_t>(elements, src, count);
        case DType::I32: return cast_elements<Word, int32_t>(elements, src, count);
        case DType::U32: return cast_elements<Word, uint32_t>(elements, src, count);
        case DType::I64:
        case DType::U64: return cast_elements<Word, int64_t>(elements, src, count);
        default: return cast_elements<Word, uint8_t>(elements, src, count);
    }
}

template <typename Word>
void pack_elements(uint8_t* dst, const Word* elements, uint32_t count, DType type) {
    switch (get_bit_width(type)) {
        case 8: return cast_elements<uint8_t, Word>(dst, elements, count);
        case 16: return cast_elements<uint16_t, Word>(dst, elements, count);
        case 32: return cast_elements<uint32_t, Word>(dst, elements, count);
        case 64: return cast_elements<uint64_t, Word>(dst, elements, count);
        default:
            for (size_t i = 0; i < count / 2; ++i) dst[i] = (elements[2 * i] & 15) | elements[2 * i + 1] << 4;
            if (count % 2 != 0) dst[count / 2] = elements[count - 1] & 15;
    }
}

template <typename Word>
void convert_integers(uint8_t* dst, const uint8_t* src, uint32_t count, Conversion conversion) {
    const DType from = conversion.from;
    const DType to = conversion.to;
    Word elements[kVectorBytes];
    unpack_elements(elements, src, count, from);
    // Widening always saturates: a negative number becomes an unsigned 0.
    if (from != to && (conversion.saturate || get_bit_width(to) > get_bit_width(from))) {
        const auto min_value = static_cast<Word>(get_min_value(to));
        const auto max_value =
            static_cast<Word>(std::min<uint64_t>(get_max_value(to), std::numeric_limits<Word>::max()));
        const bool is_source_unsigned = !is_signed(from);
        transform_elements<Word, Word>(elements, elements, count, [=](Word x) {
            const Word lower_clamped = x < min_value ? min_value : x;
            return x > max_value || (x < 0 && is_source_unsigned) ? max_value : lower_clamped;
        });
    }
    pack_elements(dst, elements, count, to);
}

void widen_elements(float* values, const uint8_t* src, uint32_t count, DType type) {
    if (type == DType::F32) return cast_elements<float, float>(values, src, count);
    if (type == DType::F16)
        return transform_elements<float, uint16_t>(values, src, count, [](auto x) { return decode_element<half>(x); });
    if (type == DType::BF16)
        return transform_elements<float, uint16_t>(values, src, count,
                                                   [](auto x) { return decode_element<bfloat16_t>(x); });
    int32_t codes[kVectorBytes];
    unpack_elements(codes, src, count, type);
    const auto decode_all = [&](auto function)
                                HWY_ATTR { transform_elements<float, uint32_t>(values, codes, count, function); };
    if (is_integer_type(type)) return cast_elements<float, int32_t>(values, codes, count);
    if (type == DType::HiF8) return decode_all([](uint32_t code) { return decode_hifloat(code); });
    // The vendor's E8M0 cast only shifts the bits into the exponent field, so code 0 converts to zero.
    if (type == DType::F8E8M0)
        return decode_all([](uint32_t code) { return std::bit_cast<float>(code == 0xff ? kFloatNan : code << 23U); });
    const uint32_t offset = type == DType::F8E6M2 ? kE6M2Offset : 0;
    decode_all([=, format = get_float_format(type)](uint32_t code) { return decode_float(code + offset, format); });
}

/// Low bits that a double cannot represent are collapsed into one sticky bit, so that later rounding is still correct.
template <typename T>
void widen_int64(double* values, const uint8_t* src, uint32_t count) {
    transform_elements<double, T>(values, src, count, [](T x) {
        const bool large = __builtin_fabs(static_cast<double>(x)) >= 0x1p53;
        return large && (x & 0xfff) != 0 ? (x & ~T{0xfff}) | 0x800 : x;
    });
}

/// Converts 64-bit integers to double under `rounding`. The sticky bit of `widen_int64` suits only narrower results.
template <typename T>
void round_int64_to_double(uint8_t* dst, const uint8_t* src, uint32_t count, Rounding rounding) {
    transform_elements<double, T>(dst, src, count, [rounding](T value) {
        const bool is_negative = std::cmp_less(value, 0);
        const uint64_t magnitude = is_negative ? -static_cast<uint64_t>(value) : value;
        const uint64_t ulp = 1ULL << std::max(0, std::bit_width(magnitude) - std::numeric_limits<double>::digits);
        const uint64_t remainder = magnitude & (ulp - 1);
        const bool is_odd = (magnitude & ulp) != 0;
        bool rounds_up = 2 * remainder > ulp || (2 * remainder == ulp && (is_odd || rounding != Rounding::NearestEven));
        if (rounding == Rounding::Floor || rounding == Rounding::Ceil)
            rounds_up = remainder != 0 && is_negative == (rounding == Rounding::Floor);
        if (rounding == Rounding::Truncate) rounds_up = false;
        const double result = static_cast<double>(magnitude - remainder) + static_cast<double>(rounds_up ? ulp : 0);
        return is_negative ? -result : result;
    });
}

void widen_elements(double* values, const uint8_t* src, uint32_t count, DType type) {
    switch (type) {
        case DType::I32: return cast_elements<double, int32_t>(values, src, count);
        case DType::U32: return cast_elements<double, uint32_t>(values, src, count);
        case DType::I64: return widen_int64<int64_t>(values, src, count);
        case DType::U64: return widen_int64<uint64_t>(values, src, count);
        default: return cast_elements<double, double>(values, src, count);
    }
}

template <Rounding mode>
using RoundingTag = std::integral_constant<Rounding, mode>;

template <typename Visitor>
DAVSIM_LANE void dispatch_rounding(Rounding rounding, Visitor visit) {
    switch (rounding) {
        case Rounding::NearestEven: return visit(RoundingTag<Rounding::NearestEven>{});
        case Rounding::Floor: return visit(RoundingTag<Rounding::Floor>{});
        case Rounding::Ceil: return visit(RoundingTag<Rounding::Ceil>{});
        case Rounding::NearestAway: return visit(RoundingTag<Rounding::NearestAway>{});
        case Rounding::Truncate: return visit(RoundingTag<Rounding::Truncate>{});
        case Rounding::Odd: return visit(RoundingTag<Rounding::Odd>{});
        case Rounding::Hybrid: throw Unsupported("hybrid rounding to a type other than hifloat8");
    }
}

template <typename Float>
void round_to_integral(Float* values, uint32_t count, Rounding rounding) {
    dispatch_rounding(rounding, [&]<Rounding mode>(RoundingTag<mode>) HWY_ATTR {
        transform_elements<Float, Float>(values, values, count, [](Float x) {
            if constexpr (mode == Rounding::NearestEven) return __builtin_elementwise_rint(x);
            if constexpr (mode == Rounding::Floor) return __builtin_elementwise_floor(x);
            if constexpr (mode == Rounding::Ceil) return __builtin_elementwise_ceil(x);
            if constexpr (mode == Rounding::NearestAway) return __builtin_elementwise_round(x);
            if constexpr (mode == Rounding::Truncate) return __builtin_elementwise_trunc(x);
            const Float toward_zero = __builtin_elementwise_trunc(x / 2) * 2;
            return toward_zero == x ? x : toward_zero + __builtin_elementwise_copysign(Float{1}, x);
        });
    });
}

/// Without saturation, a finite value wraps around to its low bits.
template <typename Word, typename Float>
void narrow_to_integers(uint8_t* dst, const Float* values, uint32_t count, Conversion conversion) {
    constexpr Float kInfinity = std::numeric_limits<Float>::infinity();
    constexpr Float kModulus = sizeof(Word) == 4 ? 0x1p32 : 0x1p64;
    const auto min_integer = static_cast<Word>(get_min_value(conversion.to));
    const auto max_integer = static_cast<Word>(get_max_value(conversion.to));
    const Float min_value = conversion.saturate ? static_cast<Float>(get_min_value(conversion.to)) : -kInfinity;
    const Float max_value = conversion.saturate ? static_cast<Float>(get_max_value(conversion.to)) : kInfinity;
    Word elements[kVectorBytes];
    transform_elements<Word, Float>(elements, values, count, [=](Float x) {
        const Float in_range = x > min_value && x < max_value ? x : 0;
        const Float reduced = in_range - __builtin_elementwise_rint(in_range / kModulus) * kModulus;
        const auto wrapped = static_cast<Word>(reduced >= kModulus / 2 ? -kModulus / 2 : reduced);
        const Word lower_clamped = x <= min_value ? min_integer : wrapped;
        return x >= max_value ? max_integer : lower_clamped;
    });
    pack_elements(dst, elements, count, conversion.to);
}

/// Returns the destination format, with `infinity` and `nan` set to the codes that `conversion` produces for those
/// inputs.
FloatFormat make_target_format(Conversion conversion) {
    const DType from = conversion.from;
    const DType to = conversion.to;
    FloatFormat format = get_float_format(to);
    const bool covers_source_range =
        to == DType::F32 || get_element_size(from) < get_element_size(to) || (from == DType::F16 && to == DType::BF16);
    if (to == DType::F8E6M2) {
        // The instruction has no saturation mode. The format's reference code clamps an overflow and keeps NaN.
        format.infinity = format.max_finite;
    } else if (is_integer_type(from) || (conversion.saturate && !covers_source_range)) {
        format.infinity = format.max_finite;
        if (!conversion.float8_keeps_nan || get_element_size(to) > 1 || to == DType::HiF8) format.nan = 0;
    }
    return format;
}

void encode_hifloats(uint32_t* codes, const float* values, uint32_t count, Conversion conversion) {
    const auto encode_all = [=, format = make_target_format(conversion)]<Rounding mode>(RoundingTag<mode>) HWY_ATTR {
        transform_elements<uint32_t, float>(codes, values, count, [=](float x) {
            return encode_hifloat<mode>(x, format, conversion.from == DType::F16);
        });
    };
    // The hardware supports only these two rounding modes for hifloat8.
    if (conversion.rounding == Rounding::Hybrid) encode_all(RoundingTag<Rounding::Hybrid>{});
    else encode_all(RoundingTag<Rounding::NearestAway>{});
}

/// Ceil and Truncate are the modes of the instruction. In any other mode the cast copies the exponent field, as the
/// vendor's library does on a SoC without the instruction. The sign is ignored.
void encode_exponents(uint32_t* codes, const float* values, uint32_t count, Conversion conversion) {
    constexpr uint32_t kNanCode = 0xff;
    constexpr uint32_t kSmallestValueBits = 0x00400000;  // 2^-127, the value of code 0
    const bool rounds_up = conversion.rounding == Rounding::Ceil;
    const bool saturates = conversion.saturate && (rounds_up || conversion.rounding == Rounding::Truncate);
    const uint32_t increment = rounds_up ? 0x7fffff : 0;
    const uint32_t max_code = saturates ? kNanCode - 1 : kNanCode;
    const uint32_t nan_code = saturates && !conversion.float8_keeps_nan ? 0 : kNanCode;
    transform_elements<uint32_t, uint32_t>(codes, values, count, [=](uint32_t bits) {
        const uint32_t magnitude = bits & 0x7fffffffU;
        const uint32_t code = magnitude <= kSmallestValueBits ? 0 : (magnitude + increment) >> 23U;
        const uint32_t clamped = code < max_code ? code : max_code;
        return magnitude > kFloatInfinity ? nan_code : clamped;
    });
}

template <typename Float>
void narrow_to_floats(uint8_t* dst, const Float* values, uint32_t count, Conversion conversion) {
    const DType to = conversion.to;
    if (to == DType::F64) return cast_elements<double, Float>(dst, values, count);
    uint32_t codes[kVectorBytes];
    if (to == DType::HiF8 || to == DType::F8E8M0) {
        float floats[kVectorBytes];
        cast_elements<float, Float>(floats, values, count);
        if (to == DType::HiF8) encode_hifloats(codes, floats, count, conversion);
        else encode_exponents(codes, floats, count, conversion);
    } else {
        dispatch_rounding(conversion.rounding, [&]<Rounding mode>(RoundingTag<mode>) HWY_ATTR {
            transform_elements<uint32_t, Float>(
                codes, values, count,
                [format = make_target_format(conversion)](Float x) { return encode_float<mode>(x, format); });
        });
        if (to == DType::F8E6M2)
            transform_elements<uint32_t, uint32_t>(codes, codes, count,
                                                   [](uint32_t x) { return x < kE6M2Offset ? 0 : x - kE6M2Offset; });
    }
    pack_elements(dst, codes, count, to);
}

template <typename Float>
void convert_via_float(uint8_t* dst, const uint8_t* src, uint32_t count, Conversion conversion) {
    Float values[kVectorBytes];
    widen_elements(values, src, count, conversion.from);
    if (conversion.round_to_integer || is_integer_type(conversion.to))
        round_to_integral(values, count, conversion.rounding);
    if (!is_integer_type(conversion.to)) narrow_to_floats(dst, values, count, conversion);
    else if (get_element_size(conversion.to) == 8) narrow_to_integers<int64_t>(dst, values, count, conversion);
    else narrow_to_integers<int32_t>(dst, values, count, conversion);
}

template <typename To, typename From>
struct FastCast {
    static bool can_convert(Conversion conversion) {
        if (conversion.round_to_integer || conversion.from != get_dtype<From>() || conversion.to != get_dtype<To>())
            return false;
        return sizeof(To) > sizeof(From) ||
               (conversion.rounding == Rounding::NearestEven && (sizeof(To) == 4 || !conversion.saturate));
    }
    DAVSIM_LANE static void convert_range(void* dst, const void* src, uint32_t count) {
        transform_elements<Stored<To>, Stored<From>>(dst, src, count, [](Stored<From> x) {
            return encode_element<To>(static_cast<float>(decode_element<From>(x)));
        });
    }
    static void convert_register(uint8_t* dst, const uint8_t* src, const uint8_t* /*unused*/) {
        alignas(64) uint8_t result[kVectorBytes] = {};
        convert_range(result, src, kVectorBytes / std::max(sizeof(To), sizeof(From)));
        std::memcpy(dst, result, kVectorBytes);
    }
};

template <typename Visitor>
DAVSIM_LANE bool dispatch_fast_cast(Conversion conversion, Visitor visit) {
    const auto try_paths = [&](auto... path)
                               HWY_ATTR { return ((path.can_convert(conversion) && (visit(path), true)) || ...); };
    return try_paths(FastCast<float, half>{}, FastCast<float, bfloat16_t>{}, FastCast<half, float>{},
                     FastCast<bfloat16_t, float>{}, FastCast<float, int32_t>{});
}

ShuffleFunction find_fast_cast(Conversion conversion) {
    ShuffleFunction function = nullptr;
    dispatch_fast_cast(conversion, [&](auto path) { function = path.convert_register; });
    return function;
}

void convert_elements(uint8_t* dst, const uint8_t* src, uint32_t count, Conversion conversion) {
    if (dispatch_fast_cast(conversion, [&](auto path) HWY_ATTR { path.convert_range(dst, src, count); })) return;
    const DType from = conversion.from;
    const DType to = conversion.to;
    if (get_component_type(from) != from || get_component_type(to) != to)
        throw Unsupported(fmt::format("a cast from {} to {}", get_name(from), get_name(to)));
    if (is_integer_type(from) && is_integer_type(to)) {
        if (get_element_size(from) == 8 || get_element_size(to) == 8)
            convert_integers<int64_t>(dst, src, count, conversion);
        else convert_integers<int32_t>(dst, src, count, conversion);
    } else if (from == DType::I64 && to == DType::F64) {
        round_int64_to_double<int64_t>(dst, src, count, conversion.rounding);
    } else if (from == DType::U64 && to == DType::F64) {
        round_int64_to_double<uint64_t>(dst, src, count, conversion.rounding);
    } else if (get_element_size(from) < 4 || from == DType::F32) {
        convert_via_float<float>(dst, src, count, conversion);
    } else {
        convert_via_float<double>(dst, src, count, conversion);
    }
}

}  // namespace

void define_conversions(LaneTable& table) {
    table.convert_elements = convert_elements;
    table.find_fast_cast = find_fast_cast;
}

}  // namespace davsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace davsim {

HWY_EXPORT(define_conversions);
void add_conversions(LaneTable& table) { HWY_DYNAMIC_DISPATCH(define_conversions)(table); }

}  // namespace davsim
#endif
