// The barrier that orders accesses to UB within a vector function.
#pragma once

#include "intrinsics/recording.h"

namespace davsim {

/// In the order of Reg::MemType.
enum class AccessClass : uint8_t { VectorStore, VectorLoad, ScalarStore, ScalarLoad, VectorAny, ScalarAny };

template <AccessClass earlier, AccessClass later>
struct BarrierTag {};

}  // namespace davsim

#define DAVSIM_BARRIER(name, earlier, later) \
    inline constexpr davsim::BarrierTag<davsim::AccessClass::earlier, davsim::AccessClass::later> name
DAVSIM_BARRIER(VV_ALL, VectorAny, VectorAny);
DAVSIM_BARRIER(VST_VLD, VectorStore, VectorLoad);
DAVSIM_BARRIER(VLD_VST, VectorLoad, VectorStore);
DAVSIM_BARRIER(VST_VST, VectorStore, VectorStore);
DAVSIM_BARRIER(VS_ALL, VectorAny, ScalarAny);
DAVSIM_BARRIER(VST_LD, VectorStore, ScalarLoad);
DAVSIM_BARRIER(VLD_ST, VectorLoad, ScalarStore);
DAVSIM_BARRIER(VST_ST, VectorStore, ScalarStore);
DAVSIM_BARRIER(SV_ALL, ScalarAny, VectorAny);
DAVSIM_BARRIER(ST_VLD, ScalarStore, VectorLoad);
DAVSIM_BARRIER(LD_VST, ScalarLoad, VectorStore);
DAVSIM_BARRIER(ST_VST, ScalarStore, VectorStore);
#undef DAVSIM_BARRIER

template <davsim::AccessClass earlier, davsim::AccessClass later>
void mem_bar(davsim::BarrierTag<earlier, later> /*kind*/) {
    davsim_record_effect(
        davsim::make_move_operation(davsim::Opcode::MemoryBarrier, 1, earlier, 0, static_cast<uint32_t>(later)),
        davsim::kNoRegister, davsim::kNoRegister, davsim::kFullMask, 0);
}
