// What decides whether a loop ends. The watchdog uses it to tell an endless loop from a long one.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davsim::compiler {

using ValueList = llvm::SmallSetVector<llvm::Value*, 8>;

/// Null unless `block` ends in a conditional branch or a switch.
inline llvm::Value* find_branch_condition(llvm::BasicBlock& block) {
    if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator())) return choice->getCondition();
    auto* const branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    return branch != nullptr && branch->isConditional() ? branch->getCondition() : nullptr;
}

/// Leaves out exceptions, and an unsigned `index >= 0` that keeps the loop going.
inline ValueList find_exit_conditions(const llvm::Loop& loop) {
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    loop.getExitingBlocks(blocks);
    ValueList conditions;
    for (llvm::BasicBlock* block : blocks) {
        llvm::Value* const condition = find_branch_condition(*block);
        if (condition == nullptr) continue;
        const auto* const comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
        const auto* const bound =
            comparison == nullptr ? nullptr : llvm::dyn_cast<llvm::Constant>(comparison->getOperand(1));
        const bool is_always_true =
            bound != nullptr && bound->isNullValue() && comparison->getPredicate() == llvm::CmpInst::ICMP_UGE;
        if (!is_always_true || !loop.contains(block->getTerminator()->getSuccessor(0))) conditions.insert(condition);
    }
    return conditions;
}

/// Whether `loop`, or a loop around it, has no exit.
inline bool is_in_loop_without_exit(const llvm::Loop* loop) {
    return loop != nullptr && (find_exit_conditions(*loop).empty() || is_in_loop_without_exit(loop->getParentLoop()));
}

/// The values computed in `loop` that its exit conditions compare.
inline ValueList find_exit_operands(const llvm::Loop& loop) {
    ValueList pending = find_exit_conditions(loop);
    ValueList operands;
    const auto add_operand = [&](llvm::Value* value) {
        const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(value);
        if (instruction != nullptr && loop.contains(instruction) && !instruction->isTerminator())
            operands.insert(value);
    };
    for (size_t i = 0; i < pending.size(); ++i) {
        auto* const instruction = llvm::dyn_cast<llvm::Instruction>(pending[i]);
        if (instruction == nullptr || !loop.contains(instruction)) continue;
        if (llvm::isa<llvm::CmpInst>(instruction)) {
            for (llvm::Value* operand : instruction->operands()) add_operand(operand);
        } else if (llvm::isa<llvm::CastInst, llvm::BinaryOperator, llvm::SelectInst, llvm::PHINode>(instruction)) {
            pending.insert(instruction->value_op_begin(), instruction->value_op_end());
        } else {
            add_operand(instruction);
        }
        // A flag, `a && b` and a `break` that runs destructors take their value from the branches before them.
        const auto is_merged_flag = [&](llvm::Value* value) {
            const auto* const cast = llvm::dyn_cast<llvm::CastInst>(value);
            const auto* const phi = llvm::dyn_cast<llvm::PHINode>(cast == nullptr ? value : cast->getOperand(0));
            return phi != nullptr && loop.contains(phi) && phi->getType()->isIntegerTy(8);
        };
        if (!llvm::isa<llvm::PHINode>(instruction) && llvm::none_of(instruction->operand_values(), is_merged_flag))
            continue;
        for (llvm::BasicBlock* block : loop.blocks()) {
            if (llvm::Value* const condition = find_branch_condition(*block)) pending.insert(condition);
        }
    }
    return operands;
}

/// Makes each exit operand of `loop` store its latest value in a local variable, and returns these variables. The
/// optimizer turns them back into registers.
inline std::vector<llvm::AllocaInst*> capture_exit_operands(const llvm::Loop& loop) {
    llvm::BasicBlock& entry = loop.getHeader()->getParent()->getEntryBlock();
    std::vector<llvm::AllocaInst*> variables;
    for (llvm::Value* operand : find_exit_operands(loop)) {
        llvm::Type* const type = operand->getType();
        if (!type->isIntOrPtrTy() && !type->isFloatingPointTy()) continue;
        llvm::IRBuilder<> builder(&entry, entry.begin());
        variables.push_back(builder.CreateAlloca(type));
        builder.CreateStore(llvm::Constant::getNullValue(type), variables.back());
        builder.SetInsertPoint(*llvm::cast<llvm::Instruction>(operand)->getInsertionPointAfterDef());
        builder.CreateStore(operand, variables.back());
    }
    return variables;
}

/// Emits code that combines the values of `variables` into one 64-bit integer.
inline llvm::Value* emit_hash(llvm::IRBuilderBase& builder, const std::vector<llvm::AllocaInst*>& variables) {
    llvm::Value* hash = builder.getInt64(0);
    for (llvm::AllocaInst* variable : variables) {
        llvm::Type* const type = variable->getAllocatedType();
        llvm::Value* const bits =
            builder.CreateBitOrPointerCast(builder.CreateLoad(type, variable),
                                           builder.getIntNTy(type->isPointerTy() ? 64 : type->getScalarSizeInBits()));
        hash = builder.CreateAdd(builder.CreateMul(hash, builder.getInt64(0x9e3779b97f4a7c15)),
                                 builder.CreateZExtOrTrunc(bits, builder.getInt64Ty()));
    }
    return hash;
}

/// Whether no instruction of `loop` can change `value`.
inline bool is_unchanged_by_loop(const llvm::Value* value, const llvm::Loop& loop) {
    const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || !loop.contains(instruction)) return true;
    if (llvm::isa<llvm::PHINode, llvm::CallBase>(instruction) || instruction->isAtomic()) return false;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
        const llvm::Value* const source = llvm::getUnderlyingObject(load->getPointerOperand());
        const auto may_write_source = [&](const llvm::Instruction& other) {
            const auto* const store = llvm::dyn_cast<llvm::StoreInst>(&other);
            if (store == nullptr)
                return other.mayWriteToMemory() && !llvm::isa<llvm::LoadInst>(other) && !other.isLifetimeStartOrEnd();
            const llvm::Value* const target = llvm::getUnderlyingObject(store->getPointerOperand());
            return target == source || !llvm::isIdentifiedObject(target) || !llvm::isIdentifiedObject(source);
        };
        for (const llvm::BasicBlock* block : loop.blocks()) {
            if (llvm::any_of(*block, may_write_source)) return false;
        }
    }
    return llvm::all_of(instruction->operand_values(),
                        [&](const llvm::Value* operand) { return is_unchanged_by_loop(operand, loop); });
}

/// Whether nothing in `loop` can end it, once it has begun to iterate.
inline bool has_only_invariant_exits(const llvm::Loop& loop) {
    return llvm::all_of(find_exit_conditions(loop),
                        [&](const llvm::Value* condition) { return is_unchanged_by_loop(condition, loop); });
}

}  // namespace davsim::compiler
