// `dst = a + b` on whole tensors. The operator only captures its operands, and the assignment makes the call. The
// element count is that of the destination, or of the first operand for a comparison.
#pragma once

#include "basic_api/tensor/compare.h"
#include "basic_api/tensor/elementwise.h"

namespace davsim {

template <typename Call>
struct TensorExpression {
    using IsTensorExpression = void;
    Call assign_to;
};

}  // namespace davsim

namespace AscendC {

#define DAVSIM_TENSOR_OPERATOR(sign, Function, ...)                                      \
    template <typename T>                                                                \
    auto operator sign(const LocalTensor<T>& a, const LocalTensor<T>& b) {               \
        const auto call = [a, b](const auto& dst) { Function(dst, a, b, __VA_ARGS__); }; \
        return davsim::TensorExpression<decltype(call)>{call};                           \
    }
DAVSIM_TENSOR_OPERATOR(+, Add, dst.GetSize())
DAVSIM_TENSOR_OPERATOR(-, Sub, dst.GetSize())
DAVSIM_TENSOR_OPERATOR(*, Mul, dst.GetSize())
DAVSIM_TENSOR_OPERATOR(/, Div, dst.GetSize())
DAVSIM_TENSOR_OPERATOR(|, Or, dst.GetSize())
DAVSIM_TENSOR_OPERATOR(&, And, dst.GetSize())
DAVSIM_TENSOR_OPERATOR(<, Compare, CMPMODE::LT, a.GetSize())
DAVSIM_TENSOR_OPERATOR(>, Compare, CMPMODE::GT, a.GetSize())
DAVSIM_TENSOR_OPERATOR(<=, Compare, CMPMODE::LE, a.GetSize())
DAVSIM_TENSOR_OPERATOR(>=, Compare, CMPMODE::GE, a.GetSize())
DAVSIM_TENSOR_OPERATOR(==, Compare, CMPMODE::EQ, a.GetSize())
DAVSIM_TENSOR_OPERATOR(!=, Compare, CMPMODE::NE, a.GetSize())
#undef DAVSIM_TENSOR_OPERATOR

}  // namespace AscendC
