#include "isa/vector_program.h"

#include <xxhash.h>

#include "isa/liveness.h"
#include "isa/tensor_call.h"

namespace davsim {
namespace {

/// About 16 MiB per thread.
constexpr size_t kMaxCachedOpCount = 1U << 19U;
constexpr size_t kProgramOverhead = 16;

}  // namespace

VectorProgram::VectorProgram(std::vector<RegisterOp> ops, bool is_tensor_call)
    : ops_(std::move(ops)), is_tensor_call_(is_tensor_call), needs_trace_(needs_trace(ops_)) {
    for (const RegisterOp& op : ops_) {
        if (!accesses_memory(op.get_dataflow_kind())) continue;
        const std::pair use(
            make_ub_pointer(get_ub_buffer_id(op.operand), 0),
            op.get_dataflow_kind() == DataflowKind::Store || op.get_dataflow_kind() == DataflowKind::Scatter);
        if (std::ranges::find(buffers_, use) == buffers_.end()) buffers_.push_back(use);
    }
}

const Footprint& VectorProgram::get_footprint(const Trace& trace) const {
    if (!footprint_ || (needs_trace_ && trace != footprint_trace_)) {
        footprint_ = compute_footprint(ops_, needs_trace_ ? &trace : nullptr);
        if (needs_trace_) footprint_trace_ = trace;
    }
    return *footprint_;
}

ProgramCache::Program ProgramCache::create_program(std::vector<RegisterOp> ops, bool is_tensor_call) {
    if (cached_op_count_ > kMaxCachedOpCount) *this = {};
    cached_op_count_ += ops.size() + kProgramOverhead;
    return std::make_shared<VectorProgram>(std::move(ops), is_tensor_call);
}

ProgramCache::Program ProgramCache::intern_program(std::span<const RegisterOp> ops, bool is_tensor_call) {
    // Different lists nearly always differ at their start or end, so only those are hashed. Comparing is faster than
    // hashing.
    const size_t sample_bytes = std::min<size_t>(ops.size(), 16) * sizeof(RegisterOp);
    const auto bytes = std::as_bytes(ops);
    const uint64_t key = XXH3_64bits_withSeed(bytes.last(sample_bytes).data(), sample_bytes,
                                              XXH3_64bits(bytes.data(), sample_bytes) + ops.size());
    auto [candidate, end] = recorded_.equal_range(key);
    constexpr int kMaxCollisionCount = 8;
    for (int collision_count = 1; candidate != end; ++candidate, ++collision_count) {
        const auto cached_ops = candidate->second->get_ops();
        if (cached_ops.size() == ops.size() &&
            std::memcmp(std::as_bytes(cached_ops).data(), bytes.data(), bytes.size()) == 0)
            return candidate->second;
        if (collision_count == kMaxCollisionCount) {
            recorded_.erase(candidate);
            break;
        }
    }
    Program program = create_program({ops.begin(), ops.end()}, is_tensor_call);
    return recorded_.emplace(key, std::move(program))->second;
}

ProgramCache::Program ProgramCache::intern_program(const TensorCall& call) {
    static_assert(std::has_unique_object_representations_v<TensorCall>);
    const uint64_t key = XXH3_64bits(&call, sizeof call);
    for (auto [candidate, end] = expanded_.equal_range(key); candidate != end; ++candidate) {
        if (std::memcmp(&candidate->second.first, &call, sizeof call) == 0) return candidate->second.second;
    }
    Program program = create_program(expand_tensor_call(call), true);
    return expanded_.emplace(key, std::pair(call, std::move(program)))->second.second;
}

}  // namespace davsim
