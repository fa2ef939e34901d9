// Checks on scalar code are marker calls until the end of the pipeline, so that the optimizer can remove those that
// cannot fail, and so that they do not count as scalar operations.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <string>
#include <vector>

#include "davsim/scalar_abi.h"
#include "sim/compiler/pass/module_queries.h"
#include "sim/compiler/pass/source_names.h"

namespace davsim::compiler {

/// `(check_index, value)`. The name continues with the type of `value`.
constexpr const char* kPoisonMarker = "davsim.check_poison.";
/// `(check_index, destination, source, byte_count)`.
constexpr const char* kCopyMarker = "davsim.check_copy";
/// `(check_index, pointer, is_in_bounds, index, byte_count)`. Returns the pointer to use.
constexpr const char* kBoundsMarker = "davsim.check_bounds";
constexpr const char* kPoisonSymbol = "davsim_stack_poison";

struct CheckDescription {
    ScalarCheck::Kind kind;
    std::string name;
    const llvm::DILocation* location;  ///< null in library code
    uint64_t bound = 0;
    bool is_write = false;
    bool is_indirect = false;  ///< the load is of a member, an element or a pointee, not of a scalar variable
};

/// Indexed by a marker's first argument. A compiler process handles one module, so one table is enough.
inline std::vector<CheckDescription>& get_check_table() {
    static std::vector<CheckDescription> table;
    return table;
}

inline const CheckDescription& get_description(const llvm::CallInst& marker) {
    return get_check_table()[llvm::cast<llvm::ConstantInt>(marker.getArgOperand(0))->getZExtValue()];
}

inline const llvm::CallInst* match_marker(const llvm::Value* value, llvm::StringRef name_prefix) {
    const auto* const call = llvm::dyn_cast<llvm::CallInst>(value);
    return call != nullptr && call->getCalledOperand()->getName().starts_with(name_prefix) ? call : nullptr;
}

inline llvm::CallInst* create_runtime_call(Builder& builder, llvm::StringRef name, llvm::Type* result_type,
                                           llvm::ArrayRef<llvm::Value*> arguments) {
    llvm::SmallVector<llvm::Type*> types;
    for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    llvm::CallInst* const call = builder.CreateCall(
        module.getOrInsertFunction(name, llvm::FunctionType::get(result_type, types, false)), arguments);
    call->setDoesNotThrow();
    return call;
}

inline llvm::CallInst* create_marker(Builder& builder, llvm::StringRef name, llvm::Type* result_type,
                                     CheckDescription description, llvm::SmallVector<llvm::Value*> arguments) {
    arguments.insert(arguments.begin(), builder.getInt32(get_check_table().size()));
    get_check_table().push_back(std::move(description));
    llvm::CallInst* const marker = create_runtime_call(builder, name, result_type, arguments);
    llvm::Function& function = *marker->getCalledFunction();
    if (!function.willReturn()) {
        function.setWillReturn();
        // Merging two markers would make the check's index a variable.
        function.addFnAttr(llvm::Attribute::NoMerge);
        function.addFnAttr("call-inline-cost", "0");
        function.setMemoryEffects(llvm::MemoryEffects::inaccessibleMemOnly());
        if (name == kCopyMarker) function.setMemoryEffects(llvm::MemoryEffects::inaccessibleOrArgMemOnly());
    }
    return marker;
}

/// Like llvm::getUnderlyingObject, but also looks through bounds markers.
inline const llvm::Value* get_base_object(const llvm::Value* pointer) {
    const llvm::Value* const object = llvm::getUnderlyingObject(pointer);
    const llvm::CallInst* const marker = match_marker(object, kBoundsMarker);
    return marker == nullptr ? object : get_base_object(marker->getArgOperand(1));
}

inline bool is_private_memory(const llvm::Value* pointer) {
    const llvm::Value* object = get_base_object(pointer);
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(object))
        return intrinsic->getIntrinsicID() == llvm::Intrinsic::threadlocal_address;
    if (const auto* argument = llvm::dyn_cast<llvm::Argument>(object))
        return argument->hasByValAttr() || argument->hasStructRetAttr();
    return llvm::isa<llvm::AllocaInst>(object) || llvm::isa<llvm::GlobalValue>(object);
}

/// LLVM appends a number to a name that occurs twice in a function. Returns `name`, which is that of `value`, with only
/// the digits that it has on a line that computes or uses `value`.
inline llvm::StringRef remove_unique_suffix(llvm::StringRef name, const llvm::Value& value) {
    const auto has_name = [&](const llvm::Value* candidate) {
        const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(candidate);
        return instruction != nullptr && instruction->getDebugLoc() &&
               has_numbered_name(*instruction->getDebugLoc(), name);
    };
    // A member's address has the position of its name. A variable's address has no position.
    while (!name.empty() && llvm::isDigit(name.back()) &&
           !(llvm::isa<llvm::AllocaInst>(value) ? llvm::any_of(value.users(), has_name) : has_name(&value)))
        name = name.drop_back();
    return name;
}

/// The source name of the variable or member that `pointer` addresses, or an empty string. Clang names IR values after
/// declarations.
inline std::string find_variable_name(const llvm::Value* pointer) {
    if (const llvm::CallInst* marker = match_marker(pointer, kBoundsMarker))
        return find_variable_name(marker->getArgOperand(1));
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(pointer))
        return find_variable_name(load->getPointerOperand());
    const auto* const element = llvm::dyn_cast<llvm::GEPOperator>(pointer);
    llvm::StringRef name = pointer->getName();
    if (element != nullptr && (name.empty() || name.starts_with("array") || name.starts_with("add.ptr")))
        return find_variable_name(element->getPointerOperand());
    if (name.contains(".addr")) name = name.split(".addr").first;
    else if (llvm::isa<llvm::Instruction>(pointer)) name = remove_unique_suffix(name, *pointer);
    const bool is_generated = name.contains('.') || name.starts_with("_Z") || name == "this" ||
                              (element == nullptr && !llvm::isa<llvm::AllocaInst, llvm::GlobalValue>(pointer));
    return is_generated ? "" : name.str();
}

/// Checks an access against the local or global variable that `pointer` is an offset from, if there is one, and returns
/// the pointer to use. This covers pointer arithmetic, which Clang's check of subscripts does not see.
inline llvm::Value* check_object_bounds(Builder& builder, llvm::Value* pointer, llvm::Value* byte_count, bool is_write,
                                        const llvm::DILocation* location) {
    const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
    llvm::SmallVector<llvm::GEPOperator*> steps;
    llvm::Value* object = pointer;
    for (; llvm::isa<llvm::GEPOperator>(object); object = steps.back()->getPointerOperand())
        steps.push_back(llvm::cast<llvm::GEPOperator>(object));
    uint64_t size = 0;
    if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(object))
        size = local->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
        global != nullptr && global->hasInitializer())
        size = layout.getTypeAllocSize(global->getValueType());
    if (size == 0) return pointer;

    llvm::Value* offset = builder.getInt64(0);
    for (llvm::GEPOperator* step : steps)
        offset = builder.CreateAdd(llvm::emitGEPOffset(&builder, layout, step, true), offset);
    // Type punning may read a narrow variable as a wide one, so only the first byte of a read must be inside.
    llvm::Value* const checked_byte_count =
        is_write ? byte_count : builder.CreateZExt(builder.CreateIsNotNull(byte_count), builder.getInt64Ty());
    llvm::Value* const is_in_bounds =
        builder.CreateAnd(builder.CreateICmpULE(offset, builder.CreateSub(builder.getInt64(size), checked_byte_count)),
                          builder.CreateICmpULE(checked_byte_count, builder.getInt64(size)));
    if (is_in_bounds == builder.getTrue()) return pointer;
    return create_marker(builder, kBoundsMarker, builder.getPtrTy(),
                         {ScalarCheck::kOffset, find_variable_name(object), location, size, is_write},
                         {pointer, is_in_bounds, offset, byte_count});
}

/// Whether `value` may be an unchanged copy of the poison pattern. The value of a scalar variable comes from its
/// alloca or from the pattern. With `is_indirect` it may also be a part of an aggregate that was loaded or passed.
inline bool may_be_poison(const llvm::Value* value, bool is_indirect,
                          llvm::SmallPtrSetImpl<const llvm::Value*>& visited) {
    if (!visited.insert(value).second) return false;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
        const llvm::Value* const object = get_base_object(load->getPointerOperand());
        return is_indirect || llvm::isa<llvm::AllocaInst>(object) || object->getName() == kPoisonSymbol;
    }
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(value))
        return is_indirect && (call->getCalledFunction() == nullptr || !call->getCalledFunction()->isDeclaration());
    const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr) return is_indirect && llvm::isa<llvm::Argument>(value);
    // SROA extracts and inserts the parts of an aggregate with shifts and masks.
    const bool is_copy =
        llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst, llvm::CastInst, llvm::ExtractValueInst,
                  llvm::InsertValueInst, llvm::ExtractElementInst, llvm::InsertElementInst>(instruction) ||
        (is_indirect && (instruction->isLogicalShift() || instruction->isBitwiseLogicOp()));
    return is_copy && llvm::any_of(instruction->operands(), [&](const llvm::Value* operand) {
               return may_be_poison(operand, is_indirect, visited);
           });
}

/// Removes the markers that cannot fail, and those whose value the program does not use.
struct PruneCheckMarkers : llvm::PassInfoMixin<PruneCheckMarkers> {
    static bool is_redundant(const llvm::CallInst& marker) {
        if (match_marker(&marker, kCopyMarker) != nullptr) return is_private_memory(marker.getArgOperand(1));
        if (match_marker(&marker, kBoundsMarker) != nullptr)
            return marker.use_empty() || marker.getArgOperand(2) == llvm::ConstantInt::getTrue(marker.getContext());
        const llvm::Value* const value = marker.getArgOperand(1);
        llvm::SmallPtrSet<const llvm::Value*, 8> visited;
        return !may_be_poison(value, get_description(marker).is_indirect, visited) ||
               llvm::all_of(value->users(), [](const llvm::User* user) { return match_marker(user, kPoisonMarker); });
    }

    static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
        bool is_changed = false;
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
            const llvm::CallInst* const marker = match_marker(&instruction, "davsim.check_");
            if (marker == nullptr || !is_redundant(*marker)) continue;
            if (!marker->use_empty()) instruction.replaceAllUsesWith(marker->getArgOperand(1));
            instruction.eraseFromParent();
            is_changed = true;
        }
        return is_changed ? llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>() : llvm::PreservedAnalyses::all();
    }
};

/// Creates the constant ScalarCheck objects that the runtime receives.
class CheckEmitter {
public:
    explicit CheckEmitter(llvm::Module& module) : module_(module), builder_(module.getContext()) {}

    llvm::Constant* emit_check(const CheckDescription& check) {
        const llvm::DILocation* const location = check.location;
        std::string path;
        llvm::StringRef function;
        if (location != nullptr) {
            const llvm::StringRef file = location->getFilename();
            path = file.starts_with("/") ? file.str() : (location->getDirectory() + "/" + file).str();
            function = location->getScope()->getSubprogram()->getName().split('<').first;
        }
        llvm::Constant* const value = llvm::ConstantStruct::getAnon(
            {emit_string(path), emit_string(function), emit_string(""),
             builder_.getInt32(location == nullptr ? 0 : location->getLine()),
             builder_.getInt32(location == nullptr ? 0 : location->getColumn()), emit_string(check.name),
             builder_.getInt64(check.bound), builder_.getInt8(check.kind), builder_.getInt8(check.is_write ? 1 : 0)});
        llvm::Constant*& variable = checks_[value];
        if (variable == nullptr)
            variable =
                new llvm::GlobalVariable(module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
        return variable;
    }

private:
    llvm::Constant* emit_string(llvm::StringRef text) {
        llvm::Constant*& variable = strings_[text];
        if (variable == nullptr) variable = builder_.CreateGlobalString(text, "", 0, &module_);
        return variable;
    }

    llvm::Module& module_;
    Builder builder_;
    llvm::StringMap<llvm::Constant*> strings_;
    llvm::DenseMap<llvm::Constant*, llvm::Constant*> checks_;
};

/// Replaces each remaining marker with a comparison and a cold call into davsim.
struct LowerCheckMarkers : llvm::PassInfoMixin<LowerCheckMarkers> {
    static void emit_unlikely_branch(Builder& builder, llvm::Value* condition, llvm::CallInst& marker) {
        builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
            condition, &marker, false, llvm::MDBuilder(marker.getContext()).createUnlikelyBranchWeights()));
    }

    static void lower_poison_marker(Builder& builder, llvm::CallInst& marker, llvm::Constant* check) {
        llvm::Value* const value = marker.getArgOperand(1);
        const uint64_t bit_count = marker.getDataLayout().getTypeSizeInBits(value->getType());
        llvm::Value* const pattern = builder.getInt(llvm::APInt::getSplat(bit_count, llvm::APInt(8, kStackPoison)));
        emit_unlikely_branch(
            builder, builder.CreateICmpEQ(builder.CreateBitOrPointerCast(value, pattern->getType()), pattern), marker);
        llvm::Value* address = llvm::getLoadStorePointerOperand(value);
        if (address == nullptr || is_private_memory(address))
            address = llvm::ConstantPointerNull::get(builder.getPtrTy());
        create_runtime_call(builder, "davsim_report_poison", builder.getVoidTy(), {check, address});
    }

    static void lower_bounds_marker(Builder& builder, llvm::CallInst& marker, llvm::Constant* check) {
        llvm::Value* const pointer = marker.getArgOperand(1);
        llvm::BasicBlock* const in_bounds_block = marker.getParent();
        emit_unlikely_branch(builder, builder.CreateNot(marker.getArgOperand(2)), marker);
        llvm::CallInst* const substitute =
            create_runtime_call(builder, "davsim_report_out_of_bounds", builder.getPtrTy(),
                                {check, pointer, marker.getArgOperand(3), marker.getArgOperand(4)});
        llvm::PHINode* const result = Builder(&marker).CreatePHI(builder.getPtrTy(), 2);
        result->addIncoming(pointer, in_bounds_block);
        result->addIncoming(substitute, substitute->getParent());
        marker.replaceAllUsesWith(result);
    }

    static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
        std::vector<llvm::CallInst*> markers;
        for (llvm::Function& function : module) {
            if (!function.getName().starts_with("davsim.check_")) continue;
            for (llvm::User* user : function.users()) markers.push_back(llvm::cast<llvm::CallInst>(user));
        }
        CheckEmitter emitter(module);
        for (llvm::CallInst* marker : markers) {
            Builder builder(marker);
            llvm::Constant* const check = emitter.emit_check(get_description(*marker));
            if (match_marker(marker, kPoisonMarker) != nullptr) lower_poison_marker(builder, *marker, check);
            else if (match_marker(marker, kBoundsMarker) != nullptr) lower_bounds_marker(builder, *marker, check);
            else
                create_runtime_call(
                    builder, "davsim_check_copy", builder.getVoidTy(),
                    {check, marker->getArgOperand(1), marker->getArgOperand(2), marker->getArgOperand(3)});
            marker->eraseFromParent();
        }
        return llvm::PreservedAnalyses::none();
    }
    static bool isRequired() { return true; }
};

}  // namespace davsim::compiler
