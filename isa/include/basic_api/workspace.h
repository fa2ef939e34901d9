// An operator's workspace. The system workspace comes first, and the kernel's argument already points past it.
#pragma once

#include "basic_api/common.h"
#include "intrinsics/core/system.h"

namespace AscendC {

constexpr size_t RESERVED_WORKSPACE = davsim::kSystemWorkspaceBytes;

inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return davsim::get_user_workspace(workspace); }

inline GM_ADDR GetSysWorkSpacePtr() { return davsim::find_system_workspace(); }

/// These calls have no effect: the workspace address is fixed at launch.
inline void SetSysWorkspace(GM_ADDR /*workspace*/) {}
inline void SetSysWorkSpacePtr(GM_ADDR /*workspace*/) {}
inline void SetSysWorkspaceForce(GM_ADDR /*workspace*/) {}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;
