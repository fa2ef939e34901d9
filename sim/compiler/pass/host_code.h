// Instruments host code: a shadow call stack gives the source lines of runtime calls, and each load and store tests
// whether its address is watched. This runs after optimization, so that it does not inhibit any.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>
#include <optional>
#include <vector>

#include "davsim/host_hooks.h"
#include "sim/compiler/pass/hook_optimization.h"
#include "sim/compiler/pass/module_queries.h"

namespace davsim::compiler {

constexpr const char* kHostCodeAttribute = "davsim-host-code";

/// Runs before optimization. A direct caller of a kernel is not host code: it runs on a simulated core.
inline void mark_host_code(llvm::Module& module, const Functions& kernels, const Functions& device_code) {
    const Functions kernel_callers = find_transitive_callers(kernels);
    for (llvm::Function& function : module) {
        if (!function.isDeclaration() && !device_code.contains(&function) && !kernel_callers.contains(&function))
            function.addFnAttr(kHostCodeAttribute);
        // Two calls that the optimizer merged would have no source line.
        if (function.getName().starts_with("aclrt") || function.getName() == "davsim_launch_kernel")
            function.addFnAttr(llvm::Attribute::NoMerge);
    }
}

/// A buffer that a library function accesses. The size is the product of the operands at the two size indexes.
struct BufferParameter {
    static constexpr unsigned kNone = ~0U;
    llvm::StringRef function;
    unsigned pointer_index;
    bool is_write;
    unsigned size_index = kNone;
    unsigned second_size_index = kNone;
};

// clang-format off
inline constexpr BufferParameter kBufferParameters[] = {
    {"memcpy", 1, false, 2}, {"memcpy", 0, true, 2}, {"memmove", 1, false, 2}, {"memmove", 0, true, 2},
    {"memset", 0, true, 2}, {"memcmp", 0, false, 2}, {"memcmp", 1, false, 2}, {"bcmp", 0, false, 2}, {"bcmp", 1, false, 2},
    {"fwrite", 0, false, 1, 2}, {"fread", 0, true, 1, 2}, {"write", 1, false, 2}, {"read", 1, true, 2},
    {"pwrite", 1, false, 2}, {"pread", 1, true, 2}, {"qsort", 0, true, 1, 2},
    // Of a string, only the first byte is checked.
    {"strlen", 0, false}, {"strcmp", 0, false}, {"strcmp", 1, false}, {"puts", 0, false}, {"strcpy", 0, true}, {"strcpy", 1, false},
    // std::ostream::write, std::istream::read, and sputn and sgetn of std::streambuf.
    {"_ZNSo5writeEPKcl", 1, false, 2}, {"_ZNSi4readEPcl", 1, true, 2},
    {"_ZNSt15basic_streambufIcSt11char_traitsIcEE5sputnEPKcl", 1, false, 2},
    {"_ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetnEPcl", 1, true, 2}};
// clang-format on

class HostInstrumenter {
public:
    explicit HostInstrumenter(llvm::Module& module)
        : module_(module),
          builder_(module.getContext()),
          registers_memory_(!find_functions_by_name(module, {"aclrtHostRegister", "aclrtHostRegisterV2"}).empty()) {}

    void instrument_function(llvm::Function& function) {
        std::vector<llvm::Instruction*> instructions;
        for (llvm::Instruction& instruction : llvm::instructions(function)) instructions.push_back(&instruction);
        depth_ = nullptr;
        // In reverse, so that each split of a basic block moves few instructions.
        for (llvm::Instruction* instruction : llvm::reverse(instructions)) {
            check_accesses(*instruction);
            if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction); call != nullptr && needs_site(*call)) {
                builder_.SetInsertPoint(call);
                push_site(*call);
            }
        }
        if (depth_ == nullptr) return;
        for (llvm::BasicBlock& block : function) {
            if (!llvm::isa<llvm::ReturnInst>(block.getTerminator()) || block.getTerminatingMustTailCall() != nullptr)
                continue;
            builder_.SetInsertPoint(block.getTerminator());
            builder_.CreateStore(depth_, get_stack_field(offsetof(HostCallStack, depth)));
        }
    }

private:
    /// False for intrinsics and for the compiled part of the C++ library, which make no runtime calls.
    static bool needs_site(const llvm::CallBase& call) {
        const llvm::Function* callee = call.getCalledFunction();
        if (callee == nullptr || !callee->isDeclaration()) return !call.isInlineAsm() && !call.isMustTailCall();
        const std::initializer_list<llvm::StringRef> prefixes = {"llvm.", "_ZNS", "_ZNKS", "_ZS",
                                                                 "_Zd",   "_Zn",  "__cxa"};
        return llvm::none_of(prefixes, [&](llvm::StringRef prefix) { return callee->getName().starts_with(prefix); });
    }

    void check_accesses(llvm::Instruction& instruction) {
        const auto check_value = [&](llvm::Value* pointer, llvm::Type* type, bool is_write) {
            check_access(instruction, pointer, builder_.getInt64(module_.getDataLayout().getTypeStoreSize(type)),
                         is_write);
        };
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
            check_value(load->getPointerOperand(), load->getType(), false);
        } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
            check_value(store->getPointerOperand(), store->getValueOperand()->getType(), true);
        } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
            check_value(instruction.getOperand(0), instruction.getOperand(1)->getType(), true);
        } else if (auto* memory = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
            if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(memory))
                check_access(instruction, copy->getRawSource(), copy->getLength(), false);
            check_access(instruction, memory->getRawDest(), memory->getLength(), true);
        } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
            check_buffers(*call);
        }
    }

    void check_buffers(llvm::CallBase& call) {
        const llvm::Function* callee = call.getCalledFunction();
        if (callee == nullptr || !callee->isDeclarationForLinker()) return;
        for (const BufferParameter& buffer : kBufferParameters) {
            if (callee->getName() != buffer.function || buffer.pointer_index >= call.arg_size()) continue;
            builder_.SetInsertPoint(&call);
            llvm::Value* size = builder_.getInt64(1);
            for (const unsigned index : {buffer.size_index, buffer.second_size_index}) {
                if (index < call.arg_size() && call.getArgOperand(index)->getType() == size->getType())
                    size = builder_.CreateMul(size, call.getArgOperand(index));
            }
            check_access(call, call.getArgOperand(buffer.pointer_index), size, buffer.is_write);
        }
    }

    void check_access(llvm::Instruction& instruction, llvm::Value* pointer, llvm::Value* size, bool is_write) {
        // The device can access a local or a global variable only if the program registers it.
        if (pointer->getType() != builder_.getPtrTy() || (!registers_memory_ && is_private_memory(pointer))) return;
        builder_.SetInsertPoint(&instruction);
        llvm::Type* const byte_type = builder_.getInt8Ty();
        llvm::Value* const granule = builder_.CreateAnd(
            builder_.CreateLShr(builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()), kGranuleShift),
            kGranuleCount - 1);
        llvm::Value* const table =
            module_.getOrInsertGlobal("davsim_watched_granules", llvm::ArrayType::get(byte_type, kGranuleCount));
        llvm::Value* const is_watched =
            builder_.CreateIsNotNull(builder_.CreateLoad(byte_type, builder_.CreateGEP(byte_type, table, granule)));
        builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
            is_watched, &instruction, false, llvm::MDBuilder(module_.getContext()).createUnlikelyBranchWeights()));
        push_site(instruction);
        const llvm::FunctionCallee hook =
            module_.getOrInsertFunction("davsim_host_access", builder_.getVoidTy(), builder_.getPtrTy(),
                                        builder_.getInt64Ty(), builder_.getInt32Ty());
        builder_
            .CreateCall(hook, {pointer, builder_.CreateZExt(size, builder_.getInt64Ty()), builder_.getInt32(is_write)})
            ->setDoesNotThrow();
    }

    llvm::Value* get_stack_field(uint64_t offset) {
        return emit_thread_local_address(builder_, "davsim_host_stack", offset);
    }

    /// Emits code that makes the location of `instruction` the top of the shadow stack. The stack is popped only on
    /// return, because every push starts from the depth at the function's entry.
    void push_site(llvm::Instruction& instruction) {
        if (depth_ == nullptr) {
            const Builder::InsertPointGuard guard(builder_);
            builder_.SetInsertPointPastAllocas(instruction.getFunction());
            depth_ = builder_.CreateLoad(builder_.getInt64Ty(), get_stack_field(offsetof(HostCallStack, depth)));
        }
        llvm::Value* depth = depth_;
        if (llvm::Constant* const site = get_site(instruction); !site->isNullValue()) {
            llvm::Value* const index = builder_.CreateAnd(depth_, HostCallStack::kMaxDepth - 1);
            builder_.CreateStore(
                site, builder_.CreateGEP(builder_.getPtrTy(), get_stack_field(offsetof(HostCallStack, sites)), index));
            depth = builder_.CreateAdd(depth_, builder_.getInt64(1));
        }
        builder_.CreateStore(depth, get_stack_field(offsetof(HostCallStack, depth)));
    }

    /// An instruction that the optimizer hoisted or merged has no line, so that of a user stands for it.
    static const llvm::DILocation* find_location(const llvm::Instruction& instruction) {
        if (instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0) return instruction.getDebugLoc();
        for (const llvm::User* user : instruction.users()) {
            const llvm::DebugLoc& location = llvm::cast<llvm::Instruction>(user)->getDebugLoc();
            if (location && location.getLine() != 0) return location;
        }
        return instruction.getDebugLoc();
    }

    llvm::Constant* get_site(const llvm::Instruction& instruction) {
        const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        const llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
        ResultUse result_use = ResultUse::Used;
        if (call != nullptr && call->use_empty()) result_use = ResultUse::Ignored;
        if (call != nullptr && call->hasOneUse() && llvm::isa<llvm::ReturnInst>(call->user_back()))
            result_use = ResultUse::Returned;
        const bool calls_runtime = callee != nullptr && callee->getName().starts_with("acl");
        return get_site(find_location(instruction), calls_runtime ? callee->getName() : "", result_use);
    }

    /// Returns a HostSite for the frames of `location` that are in the user's files, or a null pointer if none is.
    llvm::Constant* get_site(const llvm::DILocation* location, llvm::StringRef callee, ResultUse result_use) {
        while (location != nullptr && !is_user_file(location->getFilename())) location = location->getInlinedAt();
        if (location == nullptr) return llvm::ConstantPointerNull::get(builder_.getPtrTy());
        const llvm::StringRef file = location->getFilename();
        const llvm::DISubprogram* const function = location->getScope()->getSubprogram();
        llvm::Constant* const value = llvm::ConstantStruct::getAnon(
            {get_string(file.starts_with("/") ? file.str() : (location->getDirectory() + "/" + file).str()),
             get_string(function->getName().split('<').first.str()), get_string(callee.str()),
             builder_.getInt32(location->getLine() != 0 ? location->getLine() : function->getLine()),
             builder_.getInt32(location->getColumn()), get_site(location->getInlinedAt(), "", ResultUse::Used),
             builder_.getInt32(static_cast<uint32_t>(result_use))});
        llvm::Constant*& site = sites_[value];
        if (site == nullptr)
            site = new llvm::GlobalVariable(module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
        return site;
    }

    llvm::Constant* get_string(const std::string& text) {
        llvm::Constant*& constant = strings_[text];
        if (constant == nullptr) constant = builder_.CreateGlobalString(text, "", 0, &module_);
        return constant;
    }

    llvm::Module& module_;
    Builder builder_;
    bool registers_memory_;
    llvm::Value* depth_ = nullptr;  ///< of the shadow stack, at the entry of the current function
    std::map<std::string, llvm::Constant*> strings_;
    std::map<llvm::Constant*, llvm::Constant*> sites_;
};

struct InstrumentHostCode : llvm::PassInfoMixin<InstrumentHostCode> {
    static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
        HostInstrumenter instrumenter(module);
        for (llvm::Function& function : module) {
            if (function.hasFnAttribute(kHostCodeAttribute) && !function.isDeclarationForLinker())
                instrumenter.instrument_function(function);
        }
        return llvm::PreservedAnalyses::none();
    }
    static bool isRequired() { return true; }
};

}  // namespace davsim::compiler
