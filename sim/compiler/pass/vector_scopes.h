// The scalar semantics of vector functions that differ from C++: parameters are copies, and address registers
// follow the hardware's loop counters.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassManager.h>

#include <vector>

#include "sim/compiler/pass/module_queries.h"

namespace davsim::compiler {

/// The calls that begin and end one `__VEC_SCOPE__`.
struct ScopeCalls {
    llvm::CallBase* constructor;
    std::vector<llvm::CallBase*> destructors;

    bool contains(const llvm::Instruction* instruction, const llvm::DominatorTree& dominators) const {
        const auto precedes = [&](const llvm::CallBase* call) { return dominators.dominates(call, instruction); };
        return precedes(constructor) && llvm::none_of(destructors, precedes);
    }
};

inline llvm::CallBase* match_call(llvm::Value* value, llvm::StringRef name_prefix) {
    auto* const call = llvm::dyn_cast<llvm::CallBase>(value);
    return call != nullptr && call->getCalledOperand()->getName().starts_with(name_prefix) ? call : nullptr;
}

/// Omits the scopes of tensor calls, whose `is_tensor_call` argument is true.
inline std::vector<ScopeCalls> find_vector_scopes(llvm::Function& function) {
    std::vector<ScopeCalls> scopes;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        llvm::CallBase* const constructor = match_call(&instruction, "_ZN6davsim11VectorScopeC");
        if (constructor == nullptr ||
            constructor->getArgOperand(1) != llvm::ConstantInt::getFalse(function.getContext()))
            continue;
        ScopeCalls& scope = scopes.emplace_back(ScopeCalls{constructor, {}});
        for (llvm::User* user : constructor->getArgOperand(0)->users()) {
            if (llvm::CallBase* destructor = match_call(user, "_ZN6davsim11VectorScopeD"))
                scope.destructors.push_back(destructor);
        }
    }
    return scopes;
}

/// Whether `variable` is a scalar that is declared before the scope and may be written inside it.
inline bool is_modified_parameter(const llvm::AllocaInst& variable, const ScopeCalls& scope,
                                  const llvm::DominatorTree& dominators) {
    if (!variable.getAllocatedType()->isSingleValueType()) return false;
    bool is_declared_before = false;
    bool is_modified = false;
    for (const llvm::User* user : variable.users()) {
        const auto* use = llvm::cast<llvm::Instruction>(user);
        is_declared_before = is_declared_before || dominators.dominates(use, scope.constructor);
        is_modified = is_modified || (!llvm::isa<llvm::LoadInst>(use) && !use->isLifetimeStartOrEnd() &&
                                      scope.contains(use, dominators));
    }
    return is_declared_before && is_modified;
}

/// The vendor's compiler outlines a `__VEC_SCOPE__` and passes scalars by value (inferred from public kernels), so the
/// local variables that the scope modifies are restored at its end. This must run before SROA promotes them.
struct RestoreScopeParameters : llvm::PassInfoMixin<RestoreScopeParameters> {
    static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
        const std::vector<ScopeCalls> scopes = find_vector_scopes(function);
        if (scopes.empty()) return llvm::PreservedAnalyses::all();
        const llvm::DominatorTree dominators(function);
        std::vector<std::pair<const ScopeCalls*, llvm::AllocaInst*>> parameters;
        for (llvm::Instruction& instruction : function.getEntryBlock()) {
            auto* const variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
            for (const ScopeCalls& scope : scopes) {
                if (variable != nullptr && is_modified_parameter(*variable, scope, dominators))
                    parameters.emplace_back(&scope, variable);
            }
        }
        for (const auto& [scope, variable] : parameters) {
            llvm::Value* const saved = Builder(scope->constructor).CreateLoad(variable->getAllocatedType(), variable);
            for (llvm::CallBase* destructor : scope->destructors) Builder(destructor).CreateStore(saved, variable);
        }
        return llvm::PreservedAnalyses::none();
    }
    static bool isRequired() { return true; }
};

/// Adds a counter of the loop's completed iterations to its header.
inline llvm::Value* add_iteration_counter(const llvm::Loop& loop, llvm::Type* type) {
    llvm::BasicBlock* const header = loop.getHeader();
    llvm::PHINode* const counter = llvm::PHINode::Create(type, 2, "", header->begin());
    llvm::Value* const next =
        Builder(header, header->getFirstInsertionPt()).CreateAdd(counter, llvm::ConstantInt::get(type, 1));
    for (llvm::BasicBlock* predecessor : llvm::predecessors(header))
        counter->addIncoming(loop.contains(predecessor) ? next : llvm::ConstantInt::get(type, 0), predecessor);
    return counter;
}

/// The instruction vag takes only strides: the last belongs to the innermost loop around the call, and so on
/// outwards. The vendor's compiler inlines a vector function's callees, so the loops of callers count too. A caller
/// passes their counters in a thread-local array. An index is kept only if the vector function has no loop for it.
class AddressRegisterBinder {
public:
    explicit AddressRegisterBinder(llvm::Module& module)
        : address_functions_(find_annotated_values<llvm::Function>(module, "davsim.address_register")),
          counter_users_(address_functions_) {
        const Functions vector_functions = find_annotated_values<llvm::Function>(module, "davsim.vf");
        for (size_t i = 0; i < counter_users_.size(); ++i) {
            for (llvm::User* user : counter_users_[i]->users()) {
                auto* const call = llvm::dyn_cast<llvm::CallBase>(user);
                if (call == nullptr || call->getCalledFunction() != counter_users_[i]) continue;
                llvm::Function* const caller = call->getFunction();
                if (!vector_functions.contains(caller) && find_vector_scopes(*caller).empty())
                    counter_users_.insert(caller);
            }
        }
    }

    void bind_indices(llvm::Function& function) {
        std::vector<llvm::CallBase*> calls;
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            if (call != nullptr && counter_users_.contains(call->getCalledFunction())) calls.push_back(call);
        }
        if (calls.empty()) return;
        const llvm::LoopInfo loops{llvm::DominatorTree(function)};
        const std::vector<ScopeCalls> scopes = find_vector_scopes(function);
        const auto is_scalar_loop = [&](const llvm::Loop* loop) {
            return llvm::any_of(scopes, [&](const ScopeCalls& scope) { return loop->contains(scope.constructor); });
        };
        const Counters outer_counters = receive_counters(function);
        for (llvm::CallBase* call : calls) {
            Builder builder(call);
            Counters counters;
            for (const llvm::Loop* loop = loops.getLoopFor(call->getParent()); loop != nullptr && !is_scalar_loop(loop);
                 loop = loop->getParentLoop())
                counters.push_back(
                    builder.CreateAdd(add_iteration_counter(*loop, builder.getInt32Ty()), builder.getInt32(1)));
            llvm::append_range(counters, outer_counters);
            if (address_functions_.contains(call->getCalledFunction())) replace_indices(*call, counters);
            else
                for (unsigned level = 0; level < kMaxLevelCount; ++level)
                    builder.CreateStore(counters[level], emit_slot_address(builder, level));
        }
    }

private:
    /// For each loop, innermost first, the 1-based number of its current iteration. 0 means that there is no such loop.
    using Counters = std::vector<llvm::Value*>;
    static constexpr unsigned kMaxLevelCount = 4;

    static void replace_indices(llvm::CallBase& call, const Counters& counters) {
        Builder builder(&call);
        for (unsigned level = 0; 2 * level < call.arg_size(); ++level) {
            llvm::Use& index = call.getArgOperandUse(call.arg_size() - 2 - 2 * level);
            llvm::Value* const completed_count =
                builder.CreateTrunc(builder.CreateSub(counters[level], builder.getInt32(1)), index->getType());
            index.set(builder.CreateSelect(builder.CreateIsNull(counters[level]), index, completed_count));
        }
    }

    /// Also clears the array, because a call through a pointer does not fill it.
    Counters receive_counters(llvm::Function& function) {
        Builder builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        Counters counters(kMaxLevelCount, builder.getInt32(0));
        if (!counter_users_.contains(&function)) return counters;
        for (unsigned level = 0; level < kMaxLevelCount; ++level) {
            llvm::Value* const slot = emit_slot_address(builder, level);
            counters[level] = builder.CreateLoad(builder.getInt32Ty(), slot);
            builder.CreateStore(builder.getInt32(0), slot);
        }
        return counters;
    }

    llvm::Value* emit_slot_address(Builder& builder, unsigned level) {
        if (slots_ == nullptr) {
            llvm::Type* const type = llvm::ArrayType::get(builder.getInt32Ty(), kMaxLevelCount);
            slots_ = new llvm::GlobalVariable(*builder.GetInsertBlock()->getModule(), type, false,
                                              llvm::GlobalValue::InternalLinkage, llvm::Constant::getNullValue(type),
                                              "davsim.loop_counters");
            slots_->setThreadLocal(true);
        }
        return builder.CreateConstGEP1_32(builder.getInt32Ty(), builder.CreateThreadLocalAddress(slots_), level);
    }

    /// The functions annotated `davsim.address_register`, which compute an offset from loop counters.
    Functions address_functions_;
    /// The functions that need loop counters: `address_functions_`, and their direct and indirect callers within one
    /// vector function.
    Functions counter_users_;
    llvm::GlobalVariable* slots_ = nullptr;
};

}  // namespace davsim::compiler
