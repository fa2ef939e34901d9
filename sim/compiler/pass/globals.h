// Implements the vendor's attributes on global variables and SIMT functions.
#pragma once

#include <llvm/IR/ReplaceConstant.h>

#include "sim/compiler/pass/check_markers.h"
#include "sim/compiler/pass/ub_declarations.h"

namespace davsim::compiler {

/// Gives each block its own copy of the `__BLOCK_LOCAL__` variables, in its kernel's stack frame.
inline void allocate_block_locals(llvm::Module& module, const Functions& kernels, const Functions& device_code) {
    const auto variables = find_annotated_values<llvm::GlobalVariable>(module, "davsim.block_local");
    if (variables.empty()) return;
    Builder builder(module.getContext());
    const llvm::DataLayout& layout = module.getDataLayout();
    const auto get_variable_size = [&](const llvm::GlobalVariable* variable) {
        return layout.getTypeAllocSize(variable->getValueType()).getFixedValue();
    };
    std::vector<uint64_t> offsets;
    uint64_t total_bytes = 0;
    llvm::Align alignment;
    for (llvm::GlobalVariable* variable : variables) {
        alignment = std::max(alignment, layout.getPreferredAlign(variable));
        offsets.push_back(llvm::alignTo(total_bytes, layout.getPreferredAlign(variable)));
        total_bytes = offsets.back() + get_variable_size(variable);
        llvm::convertUsersOfConstantsToInstructions({variable}, nullptr, false);
        for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
            auto* const user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
            if (user == nullptr || !device_code.contains(user->getFunction())) continue;
            builder.SetInsertPoint(&*user->getFunction()->getEntryBlock().getFirstInsertionPt());
            llvm::Value* const storage = builder.CreateLoad(
                builder.getPtrTy(), emit_context_field_address(builder, offsetof(KernelContext, block_locals)));
            use.set(builder.CreateConstGEP1_64(builder.getInt8Ty(), storage, offsets.back()));
        }
    }
    for (llvm::Function* kernel : kernels) {
        builder.SetInsertPoint(&*kernel->getEntryBlock().getFirstInsertionPt());
        builder.SetCurrentDebugLocation({});
        llvm::AllocaInst* const storage = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), total_bytes));
        storage->setAlignment(alignment);
        for (size_t i = 0; i < variables.size(); ++i) {
            builder.CreateMemCpy(builder.CreateConstGEP1_64(builder.getInt8Ty(), storage, offsets[i]), {}, variables[i],
                                 {}, get_variable_size(variables[i]));
        }
        builder.CreateStore(storage, emit_context_field_address(builder, offsetof(KernelContext, block_locals)));
    }
}

constexpr const char* kStaticArrayHook = "davsim_get_static_array";
constexpr const char* kDynamicArrayHook = "davsim_get_dynamic_array";
/// Names the StaticArray of each `__ubuf__` variable, in declaration order, with the variable if it has an initializer.
constexpr const char* kStaticArrayMetadata = "davsim.static_arrays";

inline bool is_ub_variable(const llvm::Value* object) {
    return match_marker(object, kStaticArrayHook) != nullptr || match_marker(object, kDynamicArrayHook) != nullptr;
}

/// Each core has its own copy of `variable`, so a function that uses it calls `hook` for the address as it starts.
inline void replace_with_hook(llvm::GlobalVariable& variable, llvm::StringRef hook,
                              llvm::ArrayRef<llvm::Value*> arguments) {
    Builder builder(variable.getContext());
    llvm::convertUsersOfConstantsToInstructions({&variable}, nullptr, false);
    llvm::DenseMap<llvm::Function*, llvm::Value*> addresses;
    for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
        auto* const user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
        if (user == nullptr) continue;
        llvm::Value*& address = addresses[user->getFunction()];
        builder.SetInsertPointPastAllocas(user->getFunction());
        if (address == nullptr) address = create_runtime_call(builder, hook, builder.getPtrTy(), arguments);
        use.set(address);
    }
}

/// Replaces the `__ubuf__` variables, which the front end has made globals, with addresses in UB.
inline void move_variables_to_ub(llvm::Module& module) {
    if (llvm::GlobalVariable* array = module.getGlobalVariable(kDynamicUbSymbol))
        replace_with_hook(*array, kDynamicArrayHook, {});
    Builder builder(module.getContext());
    for_each_annotation<llvm::GlobalVariable>(module, [&](llvm::GlobalVariable* variable, llvm::StringRef annotation,
                                                          llvm::Value* /*arguments*/) {
        size_t index = 0;
        if (!annotation.consume_front(kUbAnnotationPrefix) || annotation.getAsInteger(10, index)) return;
        const UbDeclaration& declaration = get_ub_declarations().at(index);
        llvm::Constant* const fields = llvm::ConstantStruct::getAnon(
            {builder.CreateGlobalString(declaration.name, "", 0, &module),
             builder.getInt64(module.getDataLayout().getTypeAllocSize(variable->getValueType()))});
        auto* const array =
            new llvm::GlobalVariable(module, fields->getType(), true, llvm::GlobalValue::PrivateLinkage, fields);
        replace_with_hook(*variable, kStaticArrayHook, {array});
        llvm::SmallVector<llvm::Metadata*> entry = {llvm::ValueAsMetadata::get(array)};
        if (declaration.has_initializer) entry.push_back(llvm::ValueAsMetadata::get(variable));
        module.getOrInsertNamedMetadata(kStaticArrayMetadata)
            ->addOperand(llvm::MDNode::get(module.getContext(), entry));

        // A guard variable means a dynamic initializer, which would run once in the process instead of on each core.
        llvm::GlobalVariable* const guard = module.getNamedGlobal(("_ZGV" + variable->getName().substr(2)).str());
        if (guard == nullptr) return;
        guard->setInitializer(llvm::Constant::getAllOnesValue(guard->getValueType()));
        for (llvm::User* user : guard->users()) {
            if (!declaration.has_initializer || !llvm::isa<llvm::LoadInst>(user)) continue;
            builder.SetInsertPoint(llvm::cast<llvm::LoadInst>(user));
            create_runtime_call(builder, "davsim_reject_in_kernel", builder.getVoidTy(),
                                {builder.CreateGlobalString("the non-constant initializer of the __ubuf__ variable '" +
                                                            declaration.name + "'")});
        }
    });
}

inline void emit_launch_bounds(llvm::Module& module) {
    Builder builder(module.getContext());
    for_each_annotated_value<llvm::Function>(
        module, "davsim.launch_bounds", [&](llvm::Function* function, llvm::Value* arguments) {
            if (function->isDeclaration()) return;
            builder.SetInsertPointPastAllocas(function);
            builder.SetCurrentDebugLocation({});
            builder.CreateStore(llvm::cast<llvm::GlobalVariable>(arguments)->getInitializer()->getAggregateElement(0U),
                                emit_thread_local_address(builder, "davsim_launch_bound", 0));
        });
}

}  // namespace davsim::compiler
