// Element-wise instructions. Each is defined by a one-line formula for a single lane; the loops around the formulas are
// shared.
#include <algorithm>
#include <cstring>
#include <numbers>
#include <utility>

#include "isa/lanes/lanes.h"
#include "isa/lanes/number.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/lanes/arithmetic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace davsim::HWY_NAMESPACE {
namespace {

using namespace number;

template <typename... T>
struct TypeList {};
using FloatTypes = TypeList<half, bfloat16_t, float>;
using SignedTypes = TypeList<int8_t, int16_t, int32_t, int64_t>;
using UnsignedTypes = TypeList<uint8_t, uint16_t, uint32_t, uint64_t>;

template <typename T>
struct LaneInputs {
    using Element = T;
    Computed<T> a, b, c;
    int32_t lane;
};

template <auto register_function>
void run_iterations(uint8_t* dst, const uint8_t* a, const uint8_t* b, const uint8_t* c, const LoopStrides& strides) {
#pragma clang loop unroll(disable)
    for (LoopStrides remaining = strides; remaining.count > 0;
         --remaining.count, dst += remaining.dst, a += remaining.a, b += remaining.b, c += remaining.c)
        register_function(dst, a, b, c);
}

/// Applies `Function` to every lane of one register. `Function` returns a number, or a bool for a comparison; a bool
/// sets only the first byte of the lane.
template <typename T, typename Function, bool flush>
DAVSIM_LANE void apply_to_lanes(uint8_t* dst, const uint8_t* a, const uint8_t* b, const uint8_t* c) {
    constexpr int32_t kLaneCount = kVectorBytes / sizeof(T);
    const auto maybe_flush = [](Stored<T> value) {
        if constexpr (flush && kIsFloat<T>) return flush_subnormal<T>(value);
        return value;
    };
    // Sources may be unaligned: a cast passes its mask at the offset of the byte that controls the narrower element.
    using Unaligned [[gnu::aligned(1)]] = Stored<T>;
    const auto read_lane = [&](const uint8_t* source, int32_t i) {
        return decode_element<T>(maybe_flush(reinterpret_cast<const Unaligned*>(source)[i]));
    };
    auto* results = reinterpret_cast<Stored<T>*>(dst);
    // Without an explicit width, the compiler vectorizes only four half elements at a time.
#pragma clang loop vectorize(assume_safety) vectorize_width(64 / sizeof(Computed<T>))
    for (int32_t i = 0; i < kLaneCount; ++i) {
        const auto result = Function{}(LaneInputs<T>{read_lane(a, i), read_lane(b, i), read_lane(c, i), i});
        if constexpr (std::is_same_v<decltype(result), const bool>) results[i] = result ? 0xff : 0;
        else results[i] = maybe_flush(encode_element<T>(static_cast<Computed<T>>(result)));
    }
}

template <typename T, typename Function, bool flush>
constexpr LaneFunction kLaneFunction = run_iterations<apply_to_lanes<T, Function, flush>>;

template <typename Function>
struct Saturating {
    template <typename T>
    T operator()(LaneInputs<T> x) const {
        using Float = EnclosingFloat<T>;
        struct WideInputs {
            Float a, b, c;
        };
        const Float exact =
            Function{}(WideInputs{static_cast<Float>(x.a), static_cast<Float>(x.b), static_cast<Float>(x.c)});
        const Float lower_clamped = exact < std::numeric_limits<T>::min() ? std::numeric_limits<T>::min() : exact;
        return static_cast<T>(exact > std::numeric_limits<T>::max() ? std::numeric_limits<T>::max() : lower_clamped);
    }
};

template <typename T, typename Function, uint32_t count>
DAVSIM_LANE void reduce_level(uint8_t* dst, const Stored<T>* values, uint32_t result_count) {
    Stored<T> pairs[count];
#pragma clang loop vectorize(assume_safety)
    for (size_t i = 0; i < count; ++i) {
        const LaneInputs<T> adjacent_pair{
            decode_element<T>(values[2 * i]), decode_element<T>(values[2 * i + 1]), {}, 0};
        pairs[i] = encode_element<T>(static_cast<Computed<T>>(Function{}(adjacent_pair)));
    }
    if constexpr (count > 1) {
        if (count > result_count) return reduce_level<T, Function, count / 2>(dst, pairs, result_count);
    }
    std::memset(dst, 0, kVectorBytes);
    std::memcpy(dst, pairs, sizeof pairs);
}

template <typename T, typename Function>
void reduce_groups(uint8_t* dst, const uint8_t* src, uint32_t group_bytes) {
    reduce_level<T, Function, kVectorBytes / sizeof(T) / 2>(dst, reinterpret_cast<const Stored<T>*>(src),
                                                            kVectorBytes / group_bytes);
}

/// A float that is rounded to `T` after every operation, because the vendor's complex arithmetic is a sequence of
/// instructions.
template <typename T>
struct RoundedFloat {
    float value;
    static RoundedFloat round_to_element(float exact) { return {decode_element<T>(encode_element<T>(exact))}; }
    RoundedFloat operator+(RoundedFloat other) const { return round_to_element(value + other.value); }
    RoundedFloat operator-(RoundedFloat other) const { return round_to_element(value - other.value); }
    RoundedFloat operator*(RoundedFloat other) const { return round_to_element(value * other.value); }
    /// The division instruction flushes subnormals.
    RoundedFloat operator/(RoundedFloat other) const {
        const auto flush = [](float x) { return decode_element<T>(flush_subnormal<T>(encode_element<T>(x))); };
        return {flush(flush(value) / flush(other.value))};
    }
};

/// With float components, the vendor's library fuses the second product of each part.
template <typename T, typename R = RoundedFloat<T>>
DAVSIM_LANE std::pair<R, R> multiply_complex(RoundedFloat<T> a, R b, R c, R d) {
    if constexpr (std::is_same_v<T, half>) return {a * c - b * d, b * c + a * d};
    return {{__builtin_fmaf(a.value, c.value, -(b * d).value)}, {__builtin_fmaf(a.value, d.value, (b * c).value)}};
}

/// Smith's algorithm with one reciprocal, which is what the vendor's library uses.
template <typename R>
DAVSIM_LANE std::pair<R, R> divide_complex(R a, R b, R c, R d) {
    if (c.value == 0 && d.value == 0) return {a / R{0}, b / R{0}};
    const bool real_is_larger = __builtin_fabsf(c.value) >= __builtin_fabsf(d.value);
    const R larger = real_is_larger ? c : d;
    const R smaller = real_is_larger ? d : c;
    const R ratio = smaller / larger;
    const R scale = R{1} / (larger + smaller * ratio);
    if (real_is_larger) return {(a + b * ratio) * scale, (b - a * ratio) * scale};
    return {(a * ratio + b) * scale, (b * ratio - a) * scale};
}

/// `Function` takes the components of a + bi and c + di, and returns the real and imaginary parts of the result.
template <typename T, typename Function>
DAVSIM_LANE void apply_to_complex_lanes(uint8_t* dst, const uint8_t* a, const uint8_t* b, const uint8_t* /*c*/) {
    const auto read_lane = [](const uint8_t* source, size_t i) {
        return RoundedFloat<T>{decode_element<T>(reinterpret_cast<const Stored<T>*>(source)[i])};
    };
    auto* results = reinterpret_cast<Stored<T>*>(dst);
#pragma clang loop vectorize(assume_safety)
    for (size_t i = 0; i < kVectorBytes / sizeof(T); i += 2) {
        const auto [real, imaginary] =
            Function{}(read_lane(a, i), read_lane(a, i + 1), read_lane(b, i), read_lane(b, i + 1));
        results[i] = encode_element<T>(real.value);
        results[i + 1] = encode_element<T>(imaginary.value);
    }
}

template <typename T, typename Function>
constexpr LaneFunction kComplexLaneFunction = run_iterations<apply_to_complex_lanes<T, Function>>;

/// Only comparisons take double, which `Computed` would round to float.
template <typename Function>
DAVSIM_LANE void compare_double_lanes(uint8_t* dst, const uint8_t* a, const uint8_t* b, const uint8_t* /*c*/) {
    for (size_t offset = 0; offset < kVectorBytes; offset += sizeof(double)) {
        struct {
            double a, b;
        } inputs{};
        std::memcpy(&inputs.a, a + offset, sizeof(double));
        std::memcpy(&inputs.b, b + offset, sizeof(double));
        const uint64_t result = Function{}(inputs) ? 0xff : 0;
        std::memcpy(dst + offset, &result, sizeof result);
    }
}

class LaneTableBuilder {
public:
    explicit LaneTableBuilder(LaneTable& table) : table_(table) {}

    template <bool flush = false, typename Function, typename... T>
    void register_for_types(TypeList<T...> /*types*/, Opcode opcode, Function /*function*/) {
        ((get_table_entry<T>(opcode)[0] = kLaneFunction<T, Function, flush>,
          get_table_entry<T>(opcode)[1] = kLaneFunction<T, Function, false>),
         ...);
    }

    template <bool flush = false, typename Function>
    void register_for_numeric_types(Opcode opcode, Function function) {
        register_for_types<flush>(FloatTypes{}, opcode, function);
        register_for_types(SignedTypes{}, opcode, function);
        register_for_types(UnsignedTypes{}, opcode, function);
    }

    /// The function depends only on the bit pattern, so one instantiation per element width serves all types.
    template <typename Function>
    void add_bitwise(Opcode opcode, Function function) {
        register_for_types(UnsignedTypes{}, opcode, function);
        share_functions_by_width(opcode, DType::I16x2);
    }

    /// Wrapping arithmetic is the same for signed and unsigned integers.
    template <typename Function>
    void add_wrapping(Opcode opcode, Function function) {
        register_for_types(FloatTypes{}, opcode, function);
        register_for_types(UnsignedTypes{}, opcode, function);
        share_functions_by_width(opcode, DType::U64);
    }

    /// Registers the saturating variant of an integer instruction. The function receives its inputs in a type that
    /// cannot overflow.
    template <typename Function>
    void add_saturating(Opcode opcode, Function /*function*/) {
        [&]<typename... T>(TypeList<T...>) {
            ((get_table_entry<T>(opcode)[1] = kLaneFunction<T, Saturating<Function>, false>), ...);
        }(TypeList<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t>{});
    }

    template <typename Function>
    void add_comparison(Opcode opcode, Function function) {
        register_for_numeric_types(opcode, function);
        get_table_entry<double>(opcode)[0] = get_table_entry<double>(opcode)[1] =
            run_iterations<compare_double_lanes<Function>>;
    }

    template <typename Function>
    void add_complex(Opcode opcode, Function /*function*/) {
        get_table_entry<complex32>(opcode)[0] = get_table_entry<complex32>(opcode)[1] =
            kComplexLaneFunction<half, Function>;
        get_table_entry<complex64>(opcode)[0] = get_table_entry<complex64>(opcode)[1] =
            kComplexLaneFunction<float, Function>;
    }

    template <typename Function>
    void add_reduction(Opcode opcode, Function /*function*/) {
        ReduceFunction* const row =
            table_.reductions[static_cast<size_t>(opcode) - static_cast<size_t>(Opcode::ReduceSum)];
        const auto add_types = [&]<typename... T>(TypeList<T...>) {
            ((row[static_cast<size_t>(get_dtype<T>())] = reduce_groups<T, Function>), ...);
        };
        add_types(FloatTypes{});
        add_types(SignedTypes{});
        add_types(UnsignedTypes{});
    }

private:
    template <typename T>
    LaneFunction* get_table_entry(Opcode opcode) {
        return table_.arithmetic[static_cast<size_t>(opcode)][static_cast<size_t>(get_dtype<T>())];
    }

    void share_functions_by_width(Opcode opcode, DType last_type) {
        auto& row = table_.arithmetic[static_cast<size_t>(opcode)];
        for (size_t type = 0; type <= static_cast<size_t>(last_type); ++type) {
            row[type][0] = row[type][1] =
                row[static_cast<size_t>(get_unsigned_type(get_element_size(static_cast<DType>(type))))][0];
        }
    }

    LaneTable& table_;
};

template <typename V>
DAVSIM_LANE V compute_abs(V value) {
    if constexpr (kIsFloat<V>) return __builtin_fabsf(value);
    return value < 0 ? -value : value;
}

}  // namespace

void define_arithmetic(LaneTable& table) {
    using enum Opcode;
    constexpr bool kFlushes = true;
    LaneTableBuilder builder(table);
    builder.add_bitwise(Splat, [](auto x) { return x.b; });
    builder.add_bitwise(Select, [](auto x) { return x.b ^ ((x.a ^ x.b) & -(x.c & 1U)); });
    builder.add_bitwise(And, [](auto x) { return x.a & x.b; });
    builder.add_bitwise(Or, [](auto x) { return x.a | x.b; });
    builder.add_bitwise(Xor, [](auto x) { return x.a ^ x.b; });
    builder.add_bitwise(Not, [](auto x) { return ~x.a; });
    builder.register_for_types(SignedTypes{}, ShiftLeft, [](auto x) { return shift_bits<true>(x.a, x.b); });
    builder.register_for_types(UnsignedTypes{}, ShiftLeft, [](auto x) { return shift_bits<true>(x.a, x.b); });
    builder.register_for_types(SignedTypes{}, ShiftRight, [](auto x) { return shift_bits<false>(x.a, x.b); });
    builder.register_for_types(UnsignedTypes{}, ShiftRight, [](auto x) { return shift_bits<false>(x.a, x.b); });

    builder.add_wrapping(Arange, [](auto x) { return x.b + x.lane; });
    builder.add_wrapping(
        ArangeDown, []<typename T>(LaneInputs<T> x) { return x.b + (int32_t{kVectorBytes / sizeof(T)} - 1 - x.lane); });
    builder.add_wrapping(Add, [](auto x) { return x.a + x.b; });
    builder.add_wrapping(Sub, [](auto x) { return x.a - x.b; });
    builder.add_wrapping(Mul, [](auto x) { return x.a * x.b; });
    builder.add_wrapping(Neg, [](auto x) { return -x.a; });
    builder.add_wrapping(MulAddDst, []<typename T>(LaneInputs<T> x) { return fused_multiply_add<T>(x.a, x.b, x.c); });
    builder.add_wrapping(MulDstAdd, []<typename T>(LaneInputs<T> x) { return fused_multiply_add<T>(x.c, x.a, x.b); });

    builder.register_for_numeric_types<kFlushes>(Div, [](auto x) { return divide_elements(x.a, x.b); });
    builder.register_for_numeric_types(Max, [](auto x) { return select_min_max<true>(x.a, x.b); });
    builder.register_for_numeric_types(Min, [](auto x) { return select_min_max<false>(x.a, x.b); });
    builder.register_for_numeric_types(Relu, [](auto x) { return select_min_max<true>(x.a, decltype(x.a){0}); });
    builder.register_for_numeric_types(Abs, [](auto x) { return compute_abs(x.a); });
    builder.register_for_numeric_types(AbsSub, [](auto x) { return compute_abs<decltype(x.a)>(x.a - x.b); });

    builder.register_for_types(TypeList<int32_t>{}, MulHigh, [](auto x) { return int64_t{x.a} * x.b >> 32; });
    builder.register_for_types(TypeList<uint32_t>{}, MulHigh, [](auto x) { return uint64_t{x.a} * x.b >> 32U; });

    builder.add_saturating(Add, [](auto x) { return x.a + x.b; });
    builder.add_saturating(Sub, [](auto x) { return x.a - x.b; });
    builder.add_saturating(Mul, [](auto x) { return x.a * x.b; });
    builder.add_saturating(Neg, [](auto x) { return -x.a; });
    builder.add_saturating(Abs, [](auto x) { return x.a < 0 ? -x.a : x.a; });
    builder.add_saturating(MulAddDst, [](auto x) { return x.a * x.b + x.c; });
    builder.add_saturating(MulDstAdd, [](auto x) { return x.c * x.a + x.b; });

    builder.add_complex(Add, [](auto a, auto b, auto c, auto d) { return std::pair(a + c, b + d); });
    builder.add_complex(Sub, [](auto a, auto b, auto c, auto d) { return std::pair(a - c, b - d); });
    builder.add_complex(Mul, [](auto a, auto b, auto c, auto d) { return multiply_complex(a, b, c, d); });
    builder.add_complex(Div, [](auto a, auto b, auto c, auto d) { return divide_complex(a, b, c, d); });
    builder.add_complex(
        Abs, []<typename R>(R a, R b, R, R) { return std::pair(R{__builtin_sqrtf((a * a + b * b).value)}, R{0}); });

    builder.register_for_types(FloatTypes{}, Prelu, [](auto x) { return __builtin_signbit(x.a) ? x.a * x.b : x.a; });
    builder.register_for_types<kFlushes>(FloatTypes{}, Exp, [](auto x) { return compute_exp(x.a); });
    builder.register_for_types<kFlushes>(FloatTypes{}, Ln, [](auto x) { return compute_log(x.a); });
    builder.register_for_types<kFlushes>(FloatTypes{}, Log2,
                                         [](auto x) { return compute_log(x.a, std::numbers::log2e); });
    builder.register_for_types<kFlushes>(FloatTypes{}, Log10,
                                         [](auto x) { return compute_log(x.a, std::numbers::log10e); });
    builder.register_for_types<kFlushes>(FloatTypes{}, Sqrt, [](auto x) { return __builtin_sqrtf(x.a); });
    builder.register_for_types<kFlushes>(FloatTypes{}, Reciprocal, [](auto x) { return 1 / x.a; });
    builder.register_for_types(TypeList<int64_t, uint64_t>{}, Reciprocal,
                               [](auto x) { return divide_elements<decltype(x.a)>(1, x.a); });

    builder.add_reduction(ReduceSum, [](auto x) { return x.a + x.b; });
    builder.add_reduction(ReduceMax, [](auto x) { return select_min_max<true>(x.a, x.b); });
    builder.add_reduction(ReduceMin, [](auto x) { return select_min_max<false>(x.a, x.b); });

    builder.add_comparison(Equal, [](auto x) { return x.a == x.b; });
    builder.add_comparison(NotEqual, [](auto x) { return x.a != x.b; });
    builder.add_comparison(Less, [](auto x) { return x.a < x.b; });
    builder.add_comparison(LessEqual, [](auto x) { return x.a <= x.b; });
    builder.add_comparison(Greater, [](auto x) { return x.a > x.b; });
    builder.add_comparison(GreaterEqual, [](auto x) { return x.a >= x.b; });
}

}  // namespace davsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace davsim {

HWY_EXPORT(define_arithmetic);
void add_arithmetic(LaneTable& table) { HWY_DYNAMIC_DISPATCH(define_arithmetic)(table); }

}  // namespace davsim
#endif
