// Clang calls these functions for scalar bfloat16 arithmetic. They replace libgcc's versions to produce the chip's NaN
// pattern. They return a float whose low half is the result, because it uses the same register and returning __bf16
// would recurse.
#include "isa/dtype.h"
#include "isa/lanes/number.h"

extern "C" float __truncsfbf2(float value) {
    return std::bit_cast<float>(uint32_t{davsim::number::encode_element<bfloat16_t>(value)});
}

extern "C" float __truncdfbf2(double value) {
    uint32_t bits = 0;
    davsim::convert_elements(&bits, davsim::DType::BF16, &value, davsim::DType::F64, 1);
    return std::bit_cast<float>(bits);
}
