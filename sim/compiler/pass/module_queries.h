// Module queries and IR helpers that the parts of the pass share.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "davsim/abi.h"
#include "sim/compiler/pass/origin.h"

namespace davsim::compiler {

using Builder = llvm::IRBuilder<>;
using Functions = llvm::SetVector<llvm::Function*>;

/// Calls `visit(value, annotation, arguments)` for each annotation of a value.
template <typename T, typename Visit>
void for_each_annotation(llvm::Module& module, Visit visit) {
    const llvm::GlobalVariable* table = module.getGlobalVariable("llvm.global.annotations");
    if (table == nullptr) return;
    for (const llvm::Use& entry : table->getInitializer()->operands()) {
        const auto* fields = llvm::cast<llvm::Constant>(entry.get());
        llvm::StringRef text;
        if (auto* value = llvm::dyn_cast<T>(fields->getOperand(0));
            value != nullptr && llvm::getConstantStringInfo(fields->getOperand(1), text))
            visit(value, text, fields->getOperand(4));
    }
}

/// Calls `visit(value, arguments)` for each value that has `annotation`.
template <typename T, typename Visit>
void for_each_annotated_value(llvm::Module& module, llvm::StringRef annotation, Visit visit) {
    for_each_annotation<T>(module, [&](T* value, llvm::StringRef text, llvm::Value* arguments) {
        if (text == annotation) visit(value, arguments);
    });
}

template <typename T>
llvm::SetVector<T*> find_annotated_values(llvm::Module& module, llvm::StringRef annotation) {
    llvm::SetVector<T*> found;
    for_each_annotated_value<T>(module, annotation, [&](T* value, llvm::Value* /*arguments*/) { found.insert(value); });
    return found;
}

/// Whether a source file is neither one of davsim's headers nor a system header.
inline bool is_user_file(llvm::StringRef file) {
    return !file.starts_with("<davsim>") && !file.contains("/include/c++/") && !file.starts_with("/usr/include/");
}

/// Adds the functions that `constant` refers to, also through the initializers of tables and vtables.
inline void add_referenced_functions(llvm::Constant* constant, Functions& functions,
                                     llvm::SmallPtrSetImpl<llvm::Constant*>& visited) {
    if (llvm::isa<llvm::ConstantData>(constant) || !visited.insert(constant).second) return;
    if (auto* function = llvm::dyn_cast<llvm::Function>(constant)) {
        if (!function->isDeclaration()) functions.insert(function);
        return;
    }
    for (llvm::Value* operand : constant->operands()) {
        if (auto* part = llvm::dyn_cast<llvm::Constant>(operand)) add_referenced_functions(part, functions, visited);
    }
}

inline Functions find_reachable_functions(Functions functions) {
    llvm::SmallPtrSet<llvm::Constant*, 32> visited;
    llvm::SmallPtrSet<const llvm::FunctionType*, 4> indirect_types;
    for (size_t i = 0; i < functions.size(); ++i) {
        for (const llvm::Instruction& instruction : llvm::instructions(*functions[i])) {
            for (llvm::Value* operand : instruction.operands()) {
                if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand))
                    add_referenced_functions(constant, functions, visited);
            }
            // Host code or a global constructor may have stored the pointer that an indirect call uses.
            const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            if (call == nullptr || !call->isIndirectCall() || get_code_origin(*functions[i]) == CodeOrigin::Api ||
                !indirect_types.insert(call->getFunctionType()).second)
                continue;
            for (llvm::Function& target : *functions[i]->getParent()) {
                if (target.getFunctionType() == call->getFunctionType() && get_code_origin(target) != CodeOrigin::Api &&
                    target.hasAddressTaken())
                    functions.insert(&target);
            }
        }
    }
    return functions;
}

/// The kernels that the module defines, and every function that they can call.
inline Functions find_device_code(llvm::Module& module) {
    Functions kernels = find_annotated_values<llvm::Function>(module, "davsim.kernel");
    kernels.remove_if([](const llvm::Function* kernel) { return kernel->isDeclaration(); });
    return find_reachable_functions(std::move(kernels));
}

inline Functions find_functions_by_name(llvm::Module& module, std::initializer_list<llvm::StringRef> names) {
    Functions functions;
    for (const llvm::StringRef name : names) {
        if (llvm::Function* function = module.getFunction(name)) functions.insert(function);
    }
    return functions;
}

/// Returns `functions` and all of their direct and indirect callers.
inline Functions find_transitive_callers(Functions functions) {
    for (size_t i = 0; i < functions.size(); ++i) {
        for (llvm::User* user : functions[i]->users()) {
            if (auto* call = llvm::dyn_cast<llvm::CallBase>(user);
                call != nullptr && call->getCalledOperand() == functions[i])
                functions.insert(call->getFunction());
        }
    }
    return functions;
}

/// Returns the address of byte `offset` in davsim's thread-local variable `name`.
inline llvm::Value* emit_thread_local_address(Builder& builder, llvm::StringRef name, uint64_t offset) {
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    auto* const variable = llvm::cast<llvm::GlobalVariable>(
        module.getOrInsertGlobal(name, llvm::ArrayType::get(builder.getInt8Ty(), sizeof(KernelContext))));
    variable->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), builder.CreateThreadLocalAddress(variable), offset);
}

inline llvm::Value* emit_context_field_address(Builder& builder, uint64_t offset) {
    return emit_thread_local_address(builder, "davsim_context", offset);
}

}  // namespace davsim::compiler
