// Inserts the checks on scalar code: poison in local variables, array bounds and missing returns.
#pragma once

#include <llvm/Transforms/Utils/Local.h>

#include "sim/compiler/pass/check_markers.h"
#include "sim/compiler/pass/globals.h"
#include "sim/compiler/pass/origin.h"

namespace davsim::compiler {

inline const llvm::DILocation* get_user_location(const llvm::Instruction& instruction, CodeOrigin origin) {
    return origin == CodeOrigin::User ? instruction.getDebugLoc().get() : nullptr;
}

inline llvm::Value* get_poison_address(Builder& builder) {
    llvm::Value* const address = emit_thread_local_address(builder, kPoisonSymbol, 0);
    // The pattern does not change during a launch.
    builder.GetInsertBlock()->getModule()->getGlobalVariable(kPoisonSymbol)->setConstant(true);
    return address;
}

/// SROA splits a copy into plain loads, whereas a memset of a variable byte would add arithmetic to the cycle count.
inline void fill_with_poison(Builder& builder, llvm::Value* pointer, llvm::Type* type) {
    const uint64_t byte_count = builder.GetInsertBlock()->getDataLayout().getTypeAllocSize(type);
    llvm::Value* const poison = get_poison_address(builder);
    if (byte_count <= kStackPoisonBytes) builder.CreateMemCpy(pointer, {}, poison, {}, byte_count);
    else builder.CreateMemSet(pointer, builder.CreateLoad(builder.getInt8Ty(), poison), byte_count, {});
}

inline llvm::StringRef get_struct_name(const llvm::Type* type) {
    const auto* const structure = llvm::dyn_cast<llvm::StructType>(type);
    return structure != nullptr && structure->hasName() ? structure->getName() : "";
}

/// A parameter struct of the API. User code fills it, and the API's code reads it.
inline bool is_api_parameter_struct(const llvm::Type* type) {
    llvm::StringRef name = get_struct_name(type);
    // With --devkit, the state of tensors and allocators is in structs too.
    return name.consume_front("struct.AscendC::") && !name.starts_with("Reg::") && !name.starts_with("TBuf") &&
           !name.starts_with("TPipe") && name != "TEventPool";
}

/// Parameters are assigned on entry, and the API's classes initialize themselves.
inline bool needs_poison(const llvm::AllocaInst& variable) {
    const llvm::Type* const type = variable.getAllocatedType();
    const llvm::StringRef type_name = get_struct_name(type).split('.').second;
    const bool is_api_type = type_name.starts_with("AscendC::") || type_name.starts_with("davsim::");
    return variable.isStaticAlloca() && !variable.getName().contains(".addr") &&
           !variable.getName().contains("coerce") && (!is_api_type || is_api_parameter_struct(type));
}

inline void poison_local_variables(llvm::Function& function) {
    std::vector<std::pair<llvm::AllocaInst*, llvm::Instruction*>> starts;
    llvm::Instruction* const entry = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
        auto* const variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        if (variable == nullptr || !needs_poison(*variable)) continue;
        const size_t previous_count = starts.size();
        for (llvm::User* user : variable->users()) {
            auto* const start = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
            if (start != nullptr && start->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
                starts.emplace_back(variable, start->getNextNode());
        }
        if (starts.size() == previous_count)
            starts.emplace_back(variable, variable->comesBefore(entry) ? entry : variable->getNextNode());
    }
    for (const auto& [variable, position] : starts) {
        Builder builder(position);
        fill_with_poison(builder, variable, variable->getAllocatedType());
    }
}

/// Whether `load`, in the API's code, reads an argument that user code passed by reference or in a parameter struct.
inline bool reads_api_argument(const llvm::LoadInst& load) {
    if (load.getType()->isPointerTy()) return false;
    const llvm::Value* pointer = load.getPointerOperand();
    while (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
        if (element->getSourceElementType()->isStructTy())
            return is_api_parameter_struct(element->getSourceElementType());
        pointer = element->getPointerOperand();
    }
    const llvm::Value* const parameter = llvm::getLoadStorePointerOperand(pointer);
    return parameter != nullptr && parameter->getName().contains(".addr") && !parameter->getName().starts_with("this.");
}

/// Whether `load` only copies a value into a member or element of a local object or of `*this`. The copy stays poison,
/// and is checked where it is read.
inline bool is_member_copy(const llvm::LoadInst& load) {
    const auto* const store = load.hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(load.user_back()) : nullptr;
    if (store == nullptr || store->getValueOperand() != &load ||
        llvm::isa<llvm::AllocaInst>(store->getPointerOperand()))
        return false;
    const llvm::Value* const object = get_base_object(store->getPointerOperand());
    return llvm::isa<llvm::AllocaInst>(object) || object->getName() == "this1";
}

inline void check_load_for_poison(llvm::LoadInst& load, CodeOrigin origin) {
    llvm::Type* const type = load.getType();
    const llvm::Value* const pointer = load.getPointerOperand();
    const auto* const variable = llvm::dyn_cast<llvm::AllocaInst>(pointer);
    if (!type->isIntOrPtrTy() && !type->isFloatingPointTy()) return;
    if (origin == CodeOrigin::Api ? !reads_api_argument(load) : variable != nullptr && !needs_poison(*variable)) return;
    if (type->isIntegerTy(1) || llvm::isa<llvm::Constant>(pointer) || is_member_copy(load)) return;
    // The optimizer must not assume that a bool or an enum has a valid value.
    load.dropUnknownNonDebugMetadata();
    std::string name = kPoisonMarker;
    llvm::raw_string_ostream(name) << *type;
    CheckDescription check{ScalarCheck::kPoisonRead, find_variable_name(pointer), get_user_location(load, origin)};
    check.is_indirect = variable == nullptr;
    Builder builder(load.getNextNode());
    create_marker(builder, name, builder.getVoidTy(), std::move(check), {&load});
}

inline void check_reads_for_poison(llvm::Function& function, CodeOrigin origin) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) check_load_for_poison(*load, origin);
        auto* const copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
        if (copy == nullptr || origin == CodeOrigin::Api || is_private_memory(copy->getDest())) continue;
        Builder builder(copy);
        create_marker(
            builder, kCopyMarker, builder.getVoidTy(),
            {ScalarCheck::kPoisonRead, find_variable_name(copy->getRawSource()), get_user_location(*copy, origin)},
            {copy->getRawDest(), copy->getRawSource(), builder.CreateZExt(copy->getLength(), builder.getInt64Ty())});
    }
}

inline bool is_written_through(const llvm::Value& pointer) {
    return llvm::any_of(pointer.uses(), [](const llvm::Use& use) {
        const llvm::User* const user = use.getUser();
        if (llvm::isa<llvm::GetElementPtrInst>(user) || match_marker(user, kBoundsMarker) != nullptr)
            return is_written_through(*user);
        return use.getOperandNo() == 1 ? llvm::isa<llvm::StoreInst>(user)
                                       : use.getOperandNo() == 0 && llvm::isa<llvm::MemIntrinsic>(user);
    });
}

/// Turns the code that -fsanitize=array-bounds emits around `handler` into a bounds marker, or only removes it:
///     br %is_in_bounds, %next, %handler      handler: call(data, %index)      next: %element = getelementptr ...
inline void convert_subscript_check(llvm::CallInst& handler, bool is_enabled, CodeOrigin origin) {
    llvm::BasicBlock* const handler_block = handler.getParent();
    auto* const branch = llvm::cast<llvm::BranchInst>(handler_block->getSinglePredecessor()->getTerminator());
    llvm::BasicBlock* const next = branch->getSuccessor(0);
    llvm::Value* const condition = branch->getCondition();
    const auto* const comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
    // With `<=`, Clang checks a pointer that is only formed, as in `&array[index]`. That is harmless.
    const bool is_access = comparison == nullptr || comparison->getPredicate() == llvm::ICmpInst::ICMP_ULT;
    auto* const element = llvm::dyn_cast<llvm::GetElementPtrInst>(
        &*llvm::find_if_not(*next, [](const llvm::Instruction& instruction) { return instruction.isCast(); }));
    if (is_enabled && is_access && element != nullptr && element->getSourceElementType()->isArrayTy() &&
        !is_ub_variable(get_base_object(element))) {
        Builder builder(element->getNextNode());
        const uint64_t byte_count = element->getDataLayout().getTypeAllocSize(element->getResultElementType());
        llvm::CallInst* const marker = create_marker(
            builder, kBoundsMarker, builder.getPtrTy(),
            {ScalarCheck::kIndex, find_variable_name(element), get_user_location(*element, origin),
             element->getSourceElementType()->getArrayNumElements(), is_written_through(*element)},
            {element, condition, element->getOperand(element->getNumIndices()), builder.getInt64(byte_count)});
        element->replaceUsesWithIf(marker, [&](const llvm::Use& use) { return use.getUser() != marker; });
    }
    Builder(branch).CreateBr(next);
    branch->eraseFromParent();
    llvm::DeleteDeadBlock(handler_block);
    llvm::MergeBlockIntoPredecessor(next);
    llvm::RecursivelyDeleteTriviallyDeadInstructions(condition);
}

/// Whether any caller may use the function's result.
inline bool is_result_used(const llvm::Function& function) {
    return function.use_empty() || llvm::any_of(function.uses(), [&](const llvm::Use& use) {
               const auto* const call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
               if (call == nullptr) return true;
               if (!call->isCallee(&use)) return true;
               // Clang returns a discarded object into a temporary of this name.
               return function.hasStructRetAttr() ? !call->getArgOperand(0)->getName().starts_with("agg.tmp.ensured") &&
                                                        !call->getArgOperand(0)->getName().starts_with("tmp")
                                                  : !call->use_empty();
           });
}

/// -fsanitize=return ends the function with a call of `handler`. It returns poison instead, or zeros where the value
/// may be destroyed, and reports that only if the result is used.
inline void convert_missing_return(llvm::CallInst& handler, bool is_device_code, CheckEmitter& emitter) {
    llvm::Function& function = *handler.getFunction();
    llvm::BasicBlock& block = *handler.getParent();
    Builder builder(&handler);
    const llvm::DISubprogram* const debug = function.getSubprogram();
    if (is_result_used(function)) {
        const llvm::DILocation* const location =
            get_code_origin(function) == CodeOrigin::User
                ? llvm::DILocation::get(function.getContext(), debug->getLine(), 1, function.getSubprogram())
                : nullptr;
        create_runtime_call(builder, "davsim_report_poison", builder.getVoidTy(),
                            {emitter.emit_check({ScalarCheck::kMissingReturn, "", location}),
                             llvm::ConstantPointerNull::get(builder.getPtrTy())});
    }
    llvm::Type* const type = function.getReturnType();
    llvm::Value* result = type->isVoidTy() ? nullptr : llvm::Constant::getNullValue(type);
    if (function.hasStructRetAttr()) {
        llvm::Type* const object_type = function.getParamStructRetType(0);
        if (is_device_code && is_result_used(function)) fill_with_poison(builder, function.getArg(0), object_type);
        else
            builder.CreateMemSet(function.getArg(0), builder.getInt8(0),
                                 function.getDataLayout().getTypeAllocSize(object_type), {});
    } else if (is_device_code && type->isIntegerTy(1)) {
        result = builder.CreateTrunc(builder.CreateLoad(builder.getInt8Ty(), get_poison_address(builder)), type);
    } else if (is_device_code && result != nullptr) {
        result = builder.CreateAlignedLoad(type, get_poison_address(builder), llvm::Align(1));
    }
    if (result == nullptr) builder.CreateRetVoid();
    else builder.CreateRet(result);
    block.erase(handler.getIterator(), block.end());
}

inline std::vector<llvm::CallInst*> list_calls(llvm::Module& module, llvm::StringRef callee) {
    std::vector<llvm::CallInst*> calls;
    if (llvm::Function* function = module.getFunction(callee)) {
        for (llvm::User* user : function->users()) calls.push_back(llvm::cast<llvm::CallInst>(user));
    }
    return calls;
}

/// The vendor's library gets the checks of davsim's own headers: only on what the user's code passes to it.
inline CodeOrigin get_checked_origin(const llvm::Function& function) {
    return is_vendor_code(function) ? CodeOrigin::Api : get_code_origin(function);
}

/// Runs before SROA, while every variable still has its own alloca and its name.
struct InsertScalarChecks : llvm::PassInfoMixin<InsertScalarChecks> {
    static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
        const Functions device_code = find_device_code(module);
        move_variables_to_ub(module);
        for (llvm::CallInst* handler : list_calls(module, "__ubsan_handle_out_of_bounds")) {
            llvm::Function* const function = handler->getFunction();
            const CodeOrigin origin = get_checked_origin(*function);
            convert_subscript_check(
                *handler, device_code.contains(function) ? origin != CodeOrigin::Api : origin == CodeOrigin::User,
                origin);
        }
        for (llvm::Function* function : device_code) {
            const CodeOrigin origin = get_checked_origin(*function);
            check_reads_for_poison(*function, origin);
            if (origin == CodeOrigin::User) poison_local_variables(*function);
        }
        CheckEmitter emitter(module);
        for (llvm::CallInst* handler : list_calls(module, "__ubsan_handle_missing_return"))
            convert_missing_return(*handler, device_code.contains(handler->getFunction()), emitter);
        return llvm::PreservedAnalyses::none();
    }
    static bool isRequired() { return true; }
};

}  // namespace davsim::compiler
