// The instruction list of a vector function. Tiles repeat the same lists, so each distinct list is interned together
// with its cached analysis results.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

#include "isa/footprint.h"
#include "isa/register_op.h"

namespace davsim {

class VectorProgram {
public:
    VectorProgram(std::vector<RegisterOp> ops, bool is_tensor_call);

    std::span<const RegisterOp> get_ops() const { return ops_; }
    /// A tensor call is the vendor's code, so its internal barriers are assumed to be correct.
    bool is_tensor_call() const { return is_tensor_call_; }
    /// Returns a pointer into each buffer that the program accesses, and whether the access is a write.
    const std::vector<std::pair<uint64_t, bool>>& get_buffers() const { return buffers_; }
    /// The result is valid until the next call.
    const Footprint& get_footprint(const Trace& trace) const;

    /// Returns an observer's cached result for this program, and calls `compute` on first use. The type `T` is the
    /// cache key.
    template <typename T, typename Compute>
    T& get_or_compute(Compute compute) const {
        static constexpr char kKey = 0;
        for (const auto& [key, value] : cached_results_) {
            if (key == &kKey) return *static_cast<T*>(value.get());
        }
        auto value = std::make_shared<T>(compute());
        cached_results_.emplace_back(&kKey, value);
        return *value;
    }

private:
    std::vector<RegisterOp> ops_;
    bool is_tensor_call_;
    bool needs_trace_;
    std::vector<std::pair<uint64_t, bool>> buffers_;
    mutable std::optional<Footprint> footprint_;
    mutable Trace footprint_trace_;
    mutable std::vector<std::pair<const void*, std::shared_ptr<void>>> cached_results_;
};

/// Each host thread has its own cache for each launch, so neither the cache nor its programs need a lock.
class ProgramCache {
public:
    using Program = std::shared_ptr<const VectorProgram>;

    Program intern_program(std::span<const RegisterOp> ops, bool is_tensor_call);
    /// `call` must have its extent resolved and its scalars extracted.
    Program intern_program(const TensorCall& call);

private:
    Program create_program(std::vector<RegisterOp> ops, bool is_tensor_call);

    std::unordered_multimap<uint64_t, Program> recorded_;
    std::unordered_multimap<uint64_t, std::pair<TensorCall, Program>> expanded_;
    size_t cached_op_count_ = 0;
};

}  // namespace davsim
