// Precompiled once per architecture and included before every kernel.
#pragma once

#include "davsim/entry.h"
#include "kernel_operator.h"
