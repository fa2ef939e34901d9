// The LLVM pass that instruments what the API cannot observe: raw loads and stores, source locations, vector functions
// and loops. It changes only code that is reachable from a kernel, and runs before optimization.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Scalar/DCE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

#include "sim/compiler/pass/address_spaces.h"
#include "sim/compiler/pass/chip_assembly.h"
#include "sim/compiler/pass/globals.h"
#include "sim/compiler/pass/hook_optimization.h"
#include "sim/compiler/pass/host_code.h"
#include "sim/compiler/pass/library_hooks.h"
#include "sim/compiler/pass/loop_exits.h"
#include "sim/compiler/pass/opaque_calls.h"
#include "sim/compiler/pass/operations.h"
#include "sim/compiler/pass/scalar_checks.h"
#include "sim/compiler/pass/simt_division.h"
#include "sim/compiler/pass/simt_library.h"
#include "sim/compiler/pass/source_names.h"
#include "sim/compiler/pass/vector_scopes.h"

namespace davsim::compiler {
namespace {

using llvm::BasicBlock;
using llvm::CallBase;
using llvm::Constant;
using llvm::dyn_cast;
using llvm::Function;
using llvm::Instruction;
using llvm::isa;
using llvm::Module;
using llvm::StringRef;
using llvm::Value;

StringRef get_base_name(const Function& function) {
    const StringRef name =
        function.getSubprogram() != nullptr ? function.getSubprogram()->getName() : function.getName();
    return name.starts_with("operator") ? name : name.split('<').first;
}

class Instrumenter {
public:
    explicit Instrumenter(Module& module)
        : module_(module),
          builder_(module.getContext()),
          warp_operation_callers_(find_transitive_callers(
              find_functions_by_name(module, {"davsim_warp_exchange", "davsim_issue_thread_fence"}))),
          atomics_(find_transitive_callers(find_annotated_values<Function>(module, "davsim.atomic"))),
          address_registers_(module),
          counter_(module) {}

    void instrument_function(Function& function, const Functions& device_code) {
        const CodeOrigin origin = get_code_origin(function);
        if (origin == CodeOrigin::Api) return address_registers_.bind_indices(function);
        lower_chip_assembly(function);
        if (origin == CodeOrigin::Library && atomics_.contains(&function)) exempt_atomic_loads(function, atomics_);
        std::vector<Instruction*> original_instructions;
        for (Instruction& instruction : llvm::instructions(function)) original_instructions.push_back(&instruction);
        // The timing model has one cost for each API call. Most of the library's own operations fold into constants.
        if (!is_vendor_code(function) || counter_.is_thread_code(function)) counter_.insert_counters(function);
        address_registers_.bind_indices(function);
        set_insert_point_to_entry(function);
        Value* const depth = emit_field_load(offsetof(KernelContext, depth));
        for (Instruction* instruction : original_instructions) {
            if (match_marker(instruction, "davsim.check_") != nullptr) continue;
            builder_.SetInsertPoint(instruction);
            instrument_access(*instruction, origin);
            if (auto* call = dyn_cast<CallBase>(instruction); call != nullptr && !isa<llvm::IntrinsicInst>(call)) {
                if (origin == CodeOrigin::User) instrument_call(*call, depth);
                redirect_library_call(*call);
            } else {
                replace_undefined_behavior(*instruction);
            }
        }
        for (Instruction* instruction : original_instructions) {
            if (auto* call = dyn_cast<CallBase>(instruction)) guard_opaque_call(*call, device_code);
            else if (instruction->getOpcode() == Instruction::FDiv && counter_.is_thread_code(function))
                flush_subnormals(*instruction);
        }
        if (origin == CodeOrigin::User && warp_operation_callers_.contains(&function))
            insert_loop_convergence(function);
        insert_loop_polls(function, origin);
    }

    void wrap_vector_function(Function& function) {
        set_insert_point_to_entry(function);
        if (get_code_origin(function) == CodeOrigin::User)
            emit_field_store(intern_location(function.getSubprogram(), function.getSubprogram()->getLine(), 1,
                                             get_base_name(function)),
                             offsetof(KernelContext, site));
        emit_call("davsim_vf_begin", builder_.getVoidTy(), {builder_.getInt32(is_vendor_code(function) ? 1 : 0)});
        for (BasicBlock& block : function) {
            if (!isa<llvm::ReturnInst>(block.getTerminator())) continue;
            builder_.SetInsertPoint(block.getTerminator());
            emit_call("davsim_vf_end", builder_.getVoidTy(), {});
        }
    }

    /// Static arrays occupy the lowest UB addresses, so `kernel` allocates all of its reachable `arrays` on entry.
    void allocate_static_arrays(Function& kernel) {
        Functions root;
        root.insert(&kernel);
        const Functions reached = find_reachable_functions(root);
        set_insert_point_to_entry(kernel);
        if (const llvm::DISubprogram* debug = kernel.getSubprogram())
            emit_field_store(intern_location(debug, debug->getLine(), 1, ""), offsetof(KernelContext, site));
        for (const llvm::MDNode* entry : module_.getOrInsertNamedMetadata(kStaticArrayMetadata)->operands()) {
            auto* const array = llvm::mdconst::extract<llvm::GlobalVariable>(entry->getOperand(0));
            const auto is_reached = [&](llvm::User* user) {
                return isa<Instruction>(user) && reached.contains(llvm::cast<Instruction>(user)->getFunction());
            };
            if (llvm::none_of(array->users(), is_reached)) continue;
            Value* const address = emit_call(kStaticArrayHook, builder_.getPtrTy(), {array});
            if (entry->getNumOperands() == 1) continue;
            // The initializer takes effect once, before any instruction of the block (assumed).
            Value* const byte_count = array->getInitializer()->getAggregateElement(1);
            Value* const destination = emit_call(
                kAccessHook, builder_.getPtrTy(),
                {address, byte_count, builder_.getInt32(kWrites), llvm::ConstantPointerNull::get(builder_.getPtrTy())});
            builder_.CreateMemCpy(destination, {}, llvm::mdconst::extract<Constant>(entry->getOperand(1)), {},
                                  byte_count);
            emit_call("davsim_drain_pipes", builder_.getVoidTy(), {});
        }
    }

    /// Host loops have no polls, so this mark is the only evidence that one of them is endless.
    void mark_endless_host_loops(Function& function) {
        const llvm::LoopInfo loops{llvm::DominatorTree(function)};
        std::vector<const llvm::Loop*> pending(loops.begin(), loops.end());
        while (!pending.empty()) {
            const llvm::Loop& loop = *pending.back();
            pending.pop_back();
            const llvm::DILocation* const start = loop.getStartLoc().get();
            if (start == nullptr || loop.getLoopPreheader() == nullptr || !has_only_invariant_exits(loop)) {
                pending.insert(pending.end(), loop.begin(), loop.end());
                continue;
            }
            builder_.SetInsertPoint(loop.getLoopPreheader()->getTerminator());
            emit_call("davsim_set_endless_host_loop", builder_.getVoidTy(),
                      {intern_location(start->getScope(), start->getLine(), start->getColumn(), "")});
            llvm::SmallVector<BasicBlock*> exits;
            loop.getUniqueExitBlocks(exits);
            for (BasicBlock* exit : exits) {
                builder_.SetInsertPoint(exit->getFirstInsertionPt());
                emit_call("davsim_set_endless_host_loop", builder_.getVoidTy(),
                          {llvm::ConstantPointerNull::get(builder_.getPtrTy())});
            }
        }
    }

private:
    void set_insert_point_to_entry(Function& function) {
        builder_.SetInsertPointPastAllocas(&function);
        builder_.SetCurrentDebugLocation({});
    }
    Value* emit_field_address(uint64_t offset) { return emit_context_field_address(builder_, offset); }
    Value* emit_field_load(uint64_t offset) {
        return builder_.CreateLoad(builder_.getInt64Ty(), emit_field_address(offset));
    }
    void emit_field_store(Value* value, uint64_t offset) { builder_.CreateStore(value, emit_field_address(offset)); }

    Value* emit_call(StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments) {
        return create_runtime_call(builder_, name, result, arguments);
    }

    Constant* intern_string(StringRef contents) {
        Constant*& constant = strings_[contents.str()];
        if (constant == nullptr) constant = builder_.CreateGlobalString(contents, "", 0, &module_);
        return constant;
    }

    /// Returns a SourceLocation, or with a `callee` a CallLocation.
    Constant* intern_location(const llvm::DILocalScope* scope, unsigned line, unsigned column, StringRef callee,
                              StringRef object_name = "") {
        const StringRef file = scope->getFilename();
        const std::string path = file.starts_with("/") ? file.str() : (scope->getDirectory() + "/" + file).str();
        llvm::SmallVector<Constant*> fields = {
            intern_string(path), intern_string(scope->getSubprogram()->getName().split('<').first),
            intern_string(callee), builder_.getInt32(line), builder_.getInt32(column)};
        if (!callee.empty())
            fields.push_back(object_name.empty() ? llvm::ConstantPointerNull::get(builder_.getPtrTy())
                                                 : intern_string(object_name));
        Constant* value = llvm::ConstantStruct::getAnon(fields);
        Constant*& global = locations_[value];
        if (global == nullptr)
            global =
                new llvm::GlobalVariable(module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
        return global;
    }

    /// Returns a null pointer constant if `instruction` has no source location in user code.
    Constant* get_location(const Instruction& instruction, CodeOrigin origin, StringRef callee = "") {
        const llvm::DILocation* location = instruction.getDebugLoc().get();
        if (origin != CodeOrigin::User || location == nullptr || location->getLine() == 0)
            return llvm::ConstantPointerNull::get(builder_.getPtrTy());
        return intern_location(location->getScope(), location->getLine(), location->getColumn(), callee,
                               callee.empty() ? "" : find_object_name(*location));
    }

    void instrument_access(Instruction& instruction, CodeOrigin origin) {
        const auto insert_hook = [&](unsigned operand, Value* bytes, uint32_t kind, llvm::MaybeAlign alignment) {
            Value* const pointer = instruction.getOperand(operand);
            if (is_vendor_code(*instruction.getFunction()) && is_library_state(instruction, pointer)) return;
            if (is_private_memory(pointer)) {
                const auto* global = dyn_cast<llvm::GlobalVariable>(get_base_object(pointer));
                if ((kind & kWrites) != 0 && global != nullptr && !global->isThreadLocal())
                    emit_call("davsim_handle_shared_store", builder_.getVoidTy(), {});
                return instruction.setOperand(
                    operand, check_object_bounds(builder_, pointer, builder_.CreateZExt(bytes, builder_.getInt64Ty()),
                                                 (kind & kWrites) != 0, get_user_location(instruction, origin)));
            }
            kind |= encode_alignment(alignment.valueOrOne().value()) | (instruction.isVolatile() ? kVolatile : 0);
            instruction.setOperand(operand, emit_call(kAccessHook, builder_.getPtrTy(),
                                                      {pointer, builder_.CreateZExt(bytes, builder_.getInt64Ty()),
                                                       builder_.getInt32(kind), get_location(instruction, origin)}));
        };
        const auto get_store_size = [&](const Value* value) {
            return builder_.getInt64(module_.getDataLayout().getTypeStoreSize(value->getType()));
        };
        if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
            insert_hook(0, get_store_size(load), 0, load->getAlign());
        } else if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
            insert_hook(1, get_store_size(store->getValueOperand()), kWrites, store->getAlign());
        } else if (auto* memory = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
            if (const auto* copy = dyn_cast<llvm::MemTransferInst>(memory))
                insert_hook(1, memory->getLength(), 0, copy->getSourceAlign());
            insert_hook(0, memory->getLength(), kWrites, memory->getDestAlign());
        } else if (const auto* update = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
            insert_hook(0, get_store_size(update), kWrites | kAtomic, update->getAlign());
        } else if (const auto* exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
            insert_hook(0, get_store_size(exchange->getNewValOperand()), kWrites | kAtomic | kAtomicSwap,
                        exchange->getAlign());
        } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
            // The call itself copies a `byval` argument.
            for (unsigned i = 0; i < call->arg_size(); ++i) {
                if (llvm::Type* const type = call->getParamByValType(i))
                    insert_hook(i, builder_.getInt64(module_.getDataLayout().getTypeAllocSize(type)), 0, {});
            }
        }
    }

    /// Makes lanes reconverge at the end of each loop iteration, so that all of them reach a warp operation in the same
    /// iteration.
    void insert_loop_convergence(Function& function) {
        const llvm::LoopInfo loops{llvm::DominatorTree(function)};
        for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
            unsigned last_line = 0;
            bool has_warp_operation = false;
            for (const BasicBlock* block : loop->blocks()) {
                for (const Instruction& instruction : *block) {
                    if (instruction.getDebugLoc()) last_line = std::max(last_line, instruction.getDebugLoc().getLine());
                    const auto* call = dyn_cast<CallBase>(&instruction);
                    has_warp_operation =
                        has_warp_operation ||
                        (call != nullptr && warp_operation_callers_.contains(call->getCalledFunction()));
                }
            }
            llvm::SmallVector<BasicBlock*> latches;
            if (has_warp_operation) loop->getLoopLatches(latches);
            for (BasicBlock* latch : latches) {
                builder_.SetInsertPoint(latch->getTerminator());
                emit_field_store(
                    intern_location(function.getSubprogram(), last_line, UINT16_MAX - loop->getLoopDepth(), ""),
                    offsetof(KernelContext, site));
                emit_call("davsim_warp_converge", builder_.getVoidTy(), {});
            }
        }
    }

    void instrument_call(CallBase& call, Value* depth) {
        const Function* callee = call.getCalledFunction();
        Constant* const location =
            get_location(call, CodeOrigin::User, callee == nullptr ? "" : get_base_name(*callee));
        if (location->isNullValue()) return;
        if (callee != nullptr && get_code_origin(*callee) != CodeOrigin::User) {
            if (call.use_empty() && atomics_.contains(call.getCalledFunction()))
                builder_.CreateStore(location, emit_thread_local_address(builder_, "davsim_unused_atomic_site", 0));
            return emit_field_store(location, offsetof(KernelContext, site));
        }
        Value* const index = builder_.CreateAnd(depth, KernelContext::kMaxDepth - 1);
        builder_.CreateStore(location, builder_.CreateGEP(builder_.getPtrTy(),
                                                          emit_field_address(offsetof(KernelContext, callers)), index));
        emit_field_store(builder_.CreateAdd(depth, builder_.getInt64(1)), offsetof(KernelContext, depth));
        if (auto* invoke = dyn_cast<llvm::InvokeInst>(&call))
            builder_.SetInsertPoint(invoke->getNormalDest()->getFirstInsertionPt());
        else builder_.SetInsertPoint(call.getNextNode());
        emit_field_store(depth, offsetof(KernelContext, depth));
        builder_.SetInsertPoint(&call);
    }

    void redirect_library_call(CallBase& call) {
        const Function* callee = call.getCalledFunction();
        if (callee == nullptr) return;
        if (get_math_operation_count(*callee) != 0)
            call.setCalledFunction(
                module_.getOrInsertFunction(("davsim_" + callee->getName()).str(), callee->getFunctionType()));
        if (callee->getName() == "clock")
            call.setCalledFunction(module_.getOrInsertFunction("davsim_get_clock", callee->getFunctionType()));
        if (callee->getName() == "__assert_fail")
            call.setCalledFunction(module_.getOrInsertFunction("davsim_assert_fail", callee->getFunctionType()));
        if (callee->getName() != "printf") return;
        call.setCalledFunction(module_.getOrInsertFunction("davsim_printf", callee->getFunctionType()));
        for (llvm::Use& argument : call.args()) {
            if (argument->getType()->is16bitFPTy())
                argument.set(builder_.CreateFPExt(argument, builder_.getDoubleTy()));
        }
    }

    /// Defines operations that are undefined in C++ but do not trap on the chip. The results are assumed: a scalar
    /// shift amount is taken modulo the width, a conversion saturates, and both x / 0 and x % 0 are all ones.
    void replace_undefined_behavior(Instruction& instruction) {
        llvm::Type* const type = instruction.getType();
        if (isa<llvm::FPToSIInst>(instruction) || isa<llvm::FPToUIInst>(instruction)) {
            Value* const source = instruction.getOperand(0);
            const auto intrinsic =
                isa<llvm::FPToSIInst>(instruction) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
            return instruction.replaceAllUsesWith(
                builder_.CreateIntrinsic(intrinsic, {type, source->getType()}, {source}));
        }
        if (!instruction.isShift() && !instruction.isIntDivRem()) return;
        Value* const left = instruction.getOperand(0);
        Value* const right = instruction.getOperand(1);
        if (instruction.isShift() && counter_.is_thread_code(*instruction.getFunction()))
            return clamp_shift(instruction);
        if (instruction.isShift())
            return instruction.setOperand(1, builder_.CreateAnd(right, type->getScalarSizeInBits() - 1));

        const auto opcode = static_cast<Instruction::BinaryOps>(instruction.getOpcode());
        Constant* const all_ones = Constant::getAllOnesValue(type);
        Value* const by_zero = builder_.CreateIsNull(right);
        Value* unsafe = by_zero;
        if (opcode == Instruction::SDiv || opcode == Instruction::SRem) {
            Constant* const min_value =
                llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
            unsafe = builder_.CreateOr(unsafe, builder_.CreateAnd(builder_.CreateICmpEQ(left, min_value),
                                                                  builder_.CreateICmpEQ(right, all_ones)));
        }
        instruction.setOperand(1, builder_.CreateSelect(unsafe, llvm::ConstantInt::get(type, 1), right));
        Value* const result = builder_.CreateBinOp(opcode, left, instruction.getOperand(1));
        instruction.replaceAllUsesWith(builder_.CreateSelect(by_zero, all_ones, result));
    }

    /// In a SIMT thread, a shift by the width or more shifts out every bit. The vendor's funnel shifts depend on that.
    void clamp_shift(Instruction& shift) {
        llvm::Type* const type = shift.getType();
        Value* const amount = shift.getOperand(1);
        Constant* const max_amount = llvm::ConstantInt::get(type, type->getScalarSizeInBits() - 1);
        Value* const is_excessive = builder_.CreateICmpUGT(amount, max_amount);
        shift.setOperand(1, builder_.CreateSelect(is_excessive, max_amount, amount));
        if (shift.getOpcode() != Instruction::AShr)
            shift.setOperand(0, builder_.CreateSelect(is_excessive, Constant::getNullValue(type), shift.getOperand(0)));
    }

    void insert_loop_polls(Function& function, CodeOrigin origin) {
        const llvm::DominatorTree dominators(function);
        std::vector<Instruction*> back_edges;
        for (BasicBlock& block : function) {
            const auto is_header = [&](const BasicBlock* next) {
                return dominators.dominates(next, &block) && !is_library_array_loop(*next);
            };
            if (dominators.isReachableFromEntry(&block) && llvm::any_of(llvm::successors(&block), is_header))
                back_edges.push_back(block.getTerminator());
        }
        const llvm::LoopInfo loops(dominators);
        std::map<const Instruction*, std::pair<std::vector<llvm::AllocaInst*>, bool>> exits;
        for (Instruction* jump : back_edges) {
            const llvm::Loop* loop = loops.getLoopFor(jump->getParent());
            while (!loop->isLoopLatch(jump->getParent())) loop = loop->getParentLoop();
            exits[jump] = {capture_exit_operands(*loop), is_in_loop_without_exit(loop)};
        }
        for (Instruction* jump : back_edges) {
            builder_.SetInsertPoint(jump);
            Value* const operations =
                builder_.CreateAdd(emit_field_load(offsetof(KernelContext, operation_count)), builder_.getInt64(1));
            emit_field_store(operations, offsetof(KernelContext, operation_count));
            Value* const is_due =
                builder_.CreateICmpUGT(operations, emit_field_load(offsetof(KernelContext, next_poll)));
            builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(is_due, jump, false));
            if (Constant* const location = get_location(*jump, origin); !location->isNullValue())
                emit_field_store(location, offsetof(KernelContext, site));
            const auto& [exit_operands, has_no_exit] = exits[jump];
            Value* const poll = emit_call("davsim_poll_loop", builder_.getVoidTy(),
                                          {emit_hash(builder_, exit_operands), builder_.getInt32(has_no_exit ? 1 : 0)});
            llvm::cast<llvm::CallInst>(poll)->addFnAttr(llvm::Attribute::Cold);
        }
    }

    Module& module_;
    Builder builder_;
    Functions warp_operation_callers_;
    Functions atomics_;
    AddressRegisterBinder address_registers_;
    OperationCounter counter_;
    std::map<std::string, Constant*> strings_;
    std::map<Constant*, Constant*> locations_;
};

Functions remove_declarations(Functions functions) {
    functions.remove_if([](const Function* function) { return function->isDeclaration(); });
    return functions;
}

struct InstrumentKernels : llvm::PassInfoMixin<InstrumentKernels> {
    static llvm::PreservedAnalyses run(Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
        const Functions kernels = remove_declarations(find_annotated_values<Function>(module, "davsim.kernel"));
        const Functions vector_functions = find_annotated_values<Function>(module, "davsim.vf");
        Instrumenter instrumenter(module);
        const Functions device_code = find_device_code(module);
        // An operator's host sources lack the kernel headers, which define this hook, and never touch device memory.
        const bool is_program = module.getFunction("davsim_access_element") != nullptr;
        if (is_program) mark_host_code(module, kernels, device_code);
        restore_host_math(module, device_code);
        declare_hooks_nothrow(device_code);
        allocate_block_locals(module, kernels, device_code);
        for (Function& function : module) {
            if (is_program && !function.isDeclaration() && !device_code.contains(&function) &&
                get_code_origin(function) == CodeOrigin::User)
                instrumenter.mark_endless_host_loops(function);
        }
        for (Function* function : device_code) {
            instrumenter.instrument_function(*function, device_code);
            tag_absolute_ub_addresses(*function);
            // Internal linkage stops the linker from substituting another object's uninstrumented copy of an inline
            // function.
            if (function->hasLinkOnceLinkage() || function->hasAvailableExternallyLinkage()) {
                function->setLinkage(llvm::GlobalValue::InternalLinkage);
                function->setComdat(nullptr);
            }
            if (vector_functions.contains(function)) instrumenter.wrap_vector_function(*function);
        }
        LibraryHookInserter(module).insert_hooks(device_code);
        for (Function* kernel : kernels) instrumenter.allocate_static_arrays(*kernel);
        module.eraseNamedMetadata(module.getOrInsertNamedMetadata(kStaticArrayMetadata));
        emit_launch_bounds(module);
        for (Function* kernel : remove_declarations(find_annotated_values<Function>(module, "davsim.cubes.1"))) {
            llvm::IRBuilder<> builder(&*kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
            builder.CreateCall(
                module.getOrInsertFunction("davsim_abort_unsupported", builder.getVoidTy(), builder.getPtrTy()),
                builder.CreateGlobalString("a kernel that runs on cube cores"));
        }
        // The table would keep alive functions that have been inlined everywhere.
        if (llvm::GlobalVariable* table = module.getGlobalVariable("llvm.global.annotations")) table->eraseFromParent();
        return llvm::PreservedAnalyses::none();
    }
    static bool isRequired() { return true; }
};

void add_passes(llvm::PassBuilder& builder) {
    builder.registerPipelineStartEPCallback([](llvm::ModulePassManager& passes, llvm::OptimizationLevel /*level*/) {
        passes.addPass(LowerAddressSpaces());
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(RestoreScopeParameters()));
        passes.addPass(InsertScalarChecks());
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(llvm::SROAPass(llvm::SROAOptions::PreserveCFG)));
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(PruneCheckMarkers()));
        passes.addPass(InstrumentKernels());
    });
    // A load that only feeds an unused parameter becomes dead after the last peephole pass.
    builder.registerOptimizerEarlyEPCallback([](llvm::ModulePassManager& passes, auto... /*level_and_phase*/) {
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(llvm::DCEPass()));
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(PruneCheckMarkers()));
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(llvm::DCEPass()));
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(RemovePrivateHooks()));
    });
    builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, auto... /*level_and_phase*/) {
        passes.addPass(LowerCheckMarkers());
        passes.addPass(InstrumentHostCode());
    });
    builder.registerPeepholeEPCallback([](llvm::FunctionPassManager& passes, llvm::OptimizationLevel /*level*/) {
        passes.addPass(RemovePrivateHooks());
        passes.addPass(PruneCheckMarkers());
    });
    builder.registerVectorizerStartEPCallback([](llvm::FunctionPassManager& passes, llvm::OptimizationLevel /*level*/) {
        passes.addPass(InlineLoopHooks());
    });
}

}  // namespace
}  // namespace davsim::compiler

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "davsim", "1", davsim::compiler::add_passes};
}
