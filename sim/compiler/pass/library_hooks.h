// Connects the vendor's own library (--devkit) to the checks that davsim's headers make explicitly. The table of hooks
// is data in the module; see devkit/hooks.h.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "davsim/library_abi.h"
#include "sim/compiler/pass/hook_optimization.h"
#include "sim/compiler/pass/opaque_calls.h"
#include "sim/compiler/pass/scalar_checks.h"
#include "sim/compiler/pass/vector_scopes.h"

namespace davsim::compiler {

/// Whether `pointer`, an operand of `access` in the vendor's code, addresses one of the library's own objects, such as
/// a tensor, a queue or a parameter struct. Those are never in UB or GM, so the access needs no hook.
inline bool is_library_state(const llvm::Instruction& access, const llvm::Value* pointer) {
    constexpr uint64_t kMaxElementBytes = 16;
    // A `__BLOCK_LOCAL__` variable is addressed through a field of the thread-local context.
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(get_base_object(pointer));
        load != nullptr && llvm::isa<llvm::IntrinsicInst>(get_base_object(load->getPointerOperand())))
        return is_private_memory(load->getPointerOperand());
    const auto* const argument = llvm::dyn_cast<llvm::Argument>(get_base_object(pointer));
    const uint64_t referenced_bytes =
        argument == nullptr ? 0
                            : std::max(argument->getDereferenceableBytes(), argument->getDereferenceableOrNullBytes());
    if (llvm::isa<llvm::MemIntrinsic>(access) && referenced_bytes > kMaxElementBytes && argument->getName() == "this")
        return true;
    while (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
        llvm::StringRef type = get_struct_name(element->getSourceElementType()).split('.').second;
        if (type.consume_front("AscendC::")) {
            // Tiling data and tensor elements may be anywhere.
            const bool is_data =
                type.starts_with("tiling::") || type.starts_with("Complex") || type.starts_with("IntegerSubType");
            return type == "TBufType" || (referenced_bytes != 0 && !is_data);
        }
        pointer = element->getPointerOperand();
    }
    return false;
}

/// Whether Clang generated the loop of `header` for an array member of the library, such as the registers of a
/// RegTensor. It always ends, and a poll in it would keep the array in memory.
inline bool is_library_array_loop(const llvm::BasicBlock& header) {
    return is_vendor_code(*header.getParent()) &&
           (header.getName().starts_with("arrayctor.loop") || header.getName().starts_with("arraydestroy.body"));
}

/// A `__VEC_SCOPE__` in the library is a tensor call, unless it runs a function of the user.
inline void mark_tensor_call_scopes(const Functions& device_code) {
    Functions user_code = device_code;
    user_code.remove_if([](const llvm::Function* function) { return get_code_origin(*function) != CodeOrigin::User; });
    const Functions user_code_callers = find_transitive_callers(std::move(user_code));
    for (llvm::Function* function : device_code) {
        if (!is_vendor_code(*function) || user_code_callers.contains(function)) continue;
        for (const ScopeCalls& scope : find_vector_scopes(*function))
            scope.constructor->setArgOperand(1, llvm::ConstantInt::getTrue(function->getContext()));
    }
}

/// A function's name in the form of LibraryHook::function, and the arguments of its first template argument list.
struct LibraryFunctionName {
    explicit LibraryFunctionName(const llvm::Function& function) {
        llvm::ItaniumPartialDemangler demangler;
        const std::string symbol = function.getName().str();
        if (demangler.partialDemangle(symbol.c_str())) return;
        const std::string full_name = copy_and_free_string(demangler.getFunctionName(nullptr, nullptr));
        name = remove_template_arguments(full_name);
        signature = name +
                    remove_template_arguments(copy_and_free_string(demangler.getFunctionParameters(nullptr, nullptr))) +
                    (function.hasStructRetAttr() ? " -> object" : "");
        llvm::StringRef arguments = llvm::StringRef(full_name).split('<').second;
        for (int64_t value = 0; consume_integer(arguments, value) && !arguments.empty();) {
            integer_arguments.push_back(value);
            arguments = arguments.ltrim("ul");
            if (!arguments.consume_front(", ")) break;
        }
    }

    std::string name;
    std::string signature;
    std::vector<int64_t> integer_arguments;  ///< up to the first that is not an integer, enumerator or bool

private:
    static std::string copy_and_free_string(char* buffer) {
        std::string text = buffer == nullptr ? "" : buffer;
        std::free(buffer);
        return text;
    }

    static std::string remove_template_arguments(const std::string& text) {
        std::string result;
        int depth = 0;
        for (const char character : text) {
            depth += static_cast<int>(character == '<');
            if (depth == 0) result += character;
            depth -= static_cast<int>(character == '>');
        }
        return result;
    }

    /// The demangler prints an enumerator as a cast of its value.
    static bool consume_integer(llvm::StringRef& text, int64_t& value) {
        if (text.starts_with("(")) text = text.split(')').second;
        value = static_cast<int64_t>(text.starts_with("true"));
        return text.consume_front("true") || text.consume_front("false") || !text.consumeInteger(10, value);
    }
};

/// Runs after the instrumentation, so that a call site keeps the name of the library's function.
class LibraryHookInserter {
public:
    explicit LibraryHookInserter(llvm::Module& module) : module_(module) {}

    void insert_hooks(const Functions& device_code) {
        llvm::GlobalVariable* const table = module_.getGlobalVariable("davsim_library_hooks");
        if (table == nullptr) return;
        read_table(*table);
        mark_tensor_call_scopes(device_code);
        for (llvm::Function* function : device_code) {
            if (!is_vendor_code(*function) ||
                !base_names_.contains(function->getSubprogram()->getName().split('<').first))
                continue;
            const LibraryFunctionName name(*function);
            for (Row& row : rows_) {
                if (row.function == name.name ||
                    llvm::cantFail(llvm::GlobPattern::create(row.function)).match(name.signature))
                    apply_row(row, *function, name.integer_arguments, device_code);
            }
        }
        // The probe uses every hooked feature. Other kernels need not.
        if (module_.getFunction("davsim_probe_library") != nullptr) report_unmatched_rows();
        llvm::removeFromUsedLists(module_, [&](const llvm::Constant* entry) { return entry == table; });
        table->removeDeadConstantUsers();
        table->eraseFromParent();
    }

private:
    struct Row {
        llvm::StringRef function;
        LibraryHook::Kind kind;
        llvm::Function* hook;
        uint64_t template_argument_count;
        bool is_matched = false;
    };

    void read_table(const llvm::GlobalVariable& table) {
        for (const llvm::Value* entry : table.getInitializer()->operands()) {
            std::vector<llvm::Value*> fields;
            for (llvm::Value* field : llvm::cast<llvm::Constant>(entry)->operands()) {
                // Clang may spell the padding as arrays.
                if (!field->getType()->isArrayTy()) fields.push_back(field);
            }
            const auto get_integer = [&](size_t i) { return llvm::cast<llvm::ConstantInt>(fields[i])->getZExtValue(); };
            llvm::StringRef function;
            llvm::getConstantStringInfo(fields[0], function);
            rows_.push_back({function, static_cast<LibraryHook::Kind>(get_integer(1)),
                             llvm::cast<llvm::Function>(fields[2]), get_integer(3)});
            const llvm::StringRef name = function.ends_with("::operator()") ? function : function.split('(').first;
            base_names_.insert(name.rsplit("::").second);
        }
    }

    void apply_row(Row& row, llvm::Function& function, llvm::ArrayRef<int64_t> template_arguments,
                   const Functions& device_code) {
        const bool is_access = row.kind == LibraryHook::kAccess;
        llvm::Function* const callee = is_access ? module_.getFunction(kAccessHook) : &function;
        if (callee == nullptr) return;
        std::vector<llvm::CallBase*> calls;
        for (llvm::User* user : callee->users()) {
            auto* const call = llvm::dyn_cast<llvm::CallBase>(user);
            if (call != nullptr && call->getCalledOperand() == callee &&
                (is_access ? call->getFunction() == &function : device_code.contains(call->getFunction())))
                calls.push_back(call);
        }
        for (llvm::CallBase* call : calls) {
            if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) call = llvm::changeToCall(invoke);
            if (insert_hook(row, *call, template_arguments)) row.is_matched = true;
            else reject_call(*call, ("a form of " + row.function + " that davsim has no hook for").str());
        }
    }

    /// Returns false if the hook's parameters do not fit `call`.
    static bool insert_hook(const Row& row, llvm::CallBase& call, llvm::ArrayRef<int64_t> template_arguments) {
        const bool is_after = row.kind == LibraryHook::kAfter || row.kind == LibraryHook::kResult;
        Builder builder(is_after ? call.getNextNode() : &call);
        builder.SetCurrentDebugLocation(call.getDebugLoc());
        if (template_arguments.size() < row.template_argument_count) return false;
        llvm::SmallVector<llvm::Value*> arguments;
        for (const int64_t value : template_arguments.take_front(row.template_argument_count))
            arguments.push_back(builder.getInt64(value));
        if (row.kind == LibraryHook::kResult) arguments.push_back(&call);
        if (row.kind == LibraryHook::kAccess) arguments.append({call.getArgOperand(0), call.getFunction()->getArg(0)});
        else arguments.append(call.arg_begin(), call.arg_end());

        const llvm::FunctionType* const type = row.hook->getFunctionType();
        const bool gives_result = row.kind != LibraryHook::kBefore && row.kind != LibraryHook::kAfter;
        if (arguments.size() < type->getNumParams() || (gives_result && type->getReturnType() != call.getType()))
            return false;
        arguments.truncate(type->getNumParams());
        for (unsigned i = 0; i < arguments.size(); ++i) {
            if (arguments[i]->getType() != type->getParamType(i)) return false;
        }
        llvm::CallInst* const result = builder.CreateCall(row.hook, arguments);
        if (row.kind == LibraryHook::kAccess) {
            call.setArgOperand(0, result);
            call.setArgOperand(2, builder.CreateOr(call.getArgOperand(2), kTensorAccessor));
        } else if (gives_result) {
            call.replaceUsesWithIf(result, [&](const llvm::Use& use) { return use.getUser() != result; });
            if (row.kind == LibraryHook::kInstead) call.eraseFromParent();
        }
        return true;
    }

    void report_unmatched_rows() const {
        for (const Row& row : rows_) {
            if (!row.is_matched) module_.getContext().emitError("no function of the library matches " + row.function);
        }
    }

    llvm::Module& module_;
    std::vector<Row> rows_;
    llvm::StringSet<> base_names_;
};

}  // namespace davsim::compiler
