// Applies a launch's synchronization patches to one block.
#pragma once

#include "sim/machine/sync_patches.h"

namespace davsim::machine {

class CoreContext;
class Synchronizer;

class SyncPatcher {
public:
    SyncPatcher(CoreContext& core, Synchronizer& sync, const SyncPatches& patches)
        : core_(core),
          sync_(sync),
          patches_(patches),
          is_active_(!patches.empty()),
          states_(patches.insertions.size()) {}

    bool is_active() const { return is_active_; }
    /// Must be called before each scalar access and each instruction that accesses memory.
    void handle_access(Pipe pipe, const SourceLocation* site) {
        if (is_active_) apply_due_insertions(pipe, site);
    }
    void patch_vector_call(VectorCall& call) {
        if (is_active_) patch_memory_barriers(call);
    }
    /// Whether the synchronization of the kernel's current call is omitted.
    bool should_omit_call() const { return is_active_ && is_omitted(); }
    /// Applies the pending insertions and disables patching, since later instructions do not come from the kernel's
    /// source.
    void handle_kernel_return();

private:
    void apply_due_insertions(Pipe pipe, const SourceLocation* site);
    void patch_memory_barriers(VectorCall& call);
    void apply_insertion(const SyncInsertion& insertion);
    bool is_omitted() const;

    CoreContext& core_;
    Synchronizer& sync_;
    const SyncPatches& patches_;
    bool is_active_;
    /// `is_armed`: the insertion's `after` location has run since it was last applied. `was_applied`: it has been
    /// applied at least once.
    struct InsertionState {
        bool is_armed = false;
        bool was_applied = false;
    };
    std::vector<InsertionState> states_;
};

}  // namespace davsim::machine
