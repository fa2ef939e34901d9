// Instruments scalar code and SIMT threads to count the operations that they execute.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IntrinsicInst.h>

#include "davsim/simt_abi.h"
#include "sim/compiler/pass/module_queries.h"

namespace davsim::compiler {

/// Returns the operation count of a C math function that davsim replaces, or 0 for any other `function`.
inline uint64_t get_math_operation_count(const llvm::Function& function) {
    static const llvm::StringMap<uint64_t> operations = {
#define DAVSIM_MATH(name, operations) {#name, operations},
#include "davsim/math_functions.def"
#undef DAVSIM_MATH
    };
    return function.isDeclaration() ? operations.lookup(function.getName()) : 0;
}

class OperationCounter {
public:
    explicit OperationCounter(llvm::Module& module)
        : thread_code_(find_reachable_functions(find_annotated_values<llvm::Function>(module, "davsim.thread"))) {}

    bool is_thread_code(llvm::Function& function) const { return thread_code_.contains(&function); }

    void insert_counters(llvm::Function& function) {
        const bool is_thread = is_thread_code(function);
        for (llvm::BasicBlock& block : function) {
            uint64_t operation_count = 0;
            for (const llvm::Instruction& instruction : block) {
                // Clang marks the comparison of a bounds check so.
                if (!instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize))
                    operation_count += is_thread ? get_thread_cost(instruction) : get_scalar_cost(instruction);
            }
            if (block.isEHPad() || operation_count == 0) continue;
            Builder builder(&*block.getFirstNonPHIOrDbgOrAlloca());
            emit_increment(builder, emit_context_field_address(builder, offsetof(KernelContext, operation_count)),
                           builder.getInt64(operation_count));
            if (!is_thread) continue;
            const uint64_t offset = basic_block_count_++ % kPathCounterCount * sizeof(uint32_t);
            emit_increment(builder, emit_thread_local_address(builder, "davsim_path_counts", offset),
                           builder.getInt32(operation_count));
        }
    }

private:
    static void emit_increment(Builder& builder, llvm::Value* counter, llvm::Value* amount) {
        builder.CreateStore(builder.CreateAdd(builder.CreateLoad(amount->getType(), counter), amount), counter);
    }

    static uint64_t get_scalar_cost(const llvm::Instruction& instruction) {
        return llvm::isa<llvm::BinaryOperator, llvm::CmpInst, llvm::SelectInst>(instruction) ? 1 : 0;
    }

    /// Assumes, as on other SIMT machines, that a thread has 32-bit registers and no hardware divider.
    static uint64_t get_thread_cost(const llvm::Instruction& instruction) {
        constexpr uint64_t kDivisionCost = 16;
        constexpr uint64_t kDivisionByConstantCost = 2;
        if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
            if (llvm::isa<llvm::IntrinsicInst>(call)) return call->getType()->isFloatingPointTy() ? 1 : 0;
            return call->getCalledFunction() == nullptr ? 0 : get_math_operation_count(*call->getCalledFunction());
        }
        if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
            return element->hasAllConstantIndices() ? 0 : 3;  // Includes the memory access that uses the address.
        if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction)) return branch->isConditional() ? 1 : 0;
        if (llvm::isa<llvm::CastInst>(instruction))
            return instruction.getType()->isFloatingPointTy() ||
                           instruction.getOperand(0)->getType()->isFloatingPointTy()
                       ? 1
                       : 0;
        const uint64_t word_count = instruction.getType()->isIntegerTy(64) ? 2 : 1;
        if (!instruction.isIntDivRem()) return get_scalar_cost(instruction) * word_count;
        return (llvm::isa<llvm::Constant>(instruction.getOperand(1)) ? kDivisionByConstantCost : kDivisionCost) *
               word_count * word_count;
    }

    Functions thread_code_;
    uint64_t basic_block_count_ = 0;
};

}  // namespace davsim::compiler
