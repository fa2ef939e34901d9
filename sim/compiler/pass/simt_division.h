// The operator `/` in SIMT code. By default it flushes subnormal operands and results to zero, and keeps their sign.
#pragma once

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/compiler/pass/module_queries.h"

namespace davsim::compiler {

/// Repeats `division` with flushed values if it meets a subnormal and the build's options do not keep those.
inline void flush_subnormals(llvm::Instruction& division) {
    llvm::Type* const type = division.getType();
    if (!type->isFloatTy() && !type->is16bitFPTy()) return;
    llvm::Value* const dividend = division.getOperand(0);
    llvm::Value* const divisor = division.getOperand(1);
    Builder builder(&division);
    const auto is_subnormal = [&](llvm::Value* value) { return builder.createIsFPClass(value, llvm::fcSubnormal); };
    const auto flush = [&](llvm::Value* value) {
        return builder.CreateSelect(is_subnormal(value), builder.CreateFMul(value, llvm::ConstantFP::getZero(type)),
                                    value);
    };
    llvm::Value* const exact = builder.CreateFDiv(dividend, divisor);
    llvm::Value* const has_subnormal =
        builder.CreateOr({is_subnormal(dividend), is_subnormal(divisor), is_subnormal(exact)});
    llvm::BasicBlock* const head = division.getParent();
    llvm::Instruction* const slow_path = llvm::SplitBlockAndInsertIfThen(has_subnormal, &division, false);

    builder.SetInsertPoint(slow_path);
    llvm::Value* const flushes = create_runtime_call(builder, "davsim_flushes_subnormals", builder.getInt32Ty(), {});
    llvm::Value* const flushed_dividend = flush(dividend);
    llvm::Value* const flushed = flush(builder.CreateFDiv(flushed_dividend, flush(divisor)));
    llvm::Value* const selected = builder.CreateSelect(builder.CreateIsNotNull(flushes), flushed, exact);

    builder.SetInsertPoint(&division);
    llvm::PHINode* const quotient = builder.CreatePHI(type, 2);
    quotient->addIncoming(exact, head);
    quotient->addIncoming(selected, slow_path->getParent());
    division.replaceAllUsesWith(quotient);
}

}  // namespace davsim::compiler
