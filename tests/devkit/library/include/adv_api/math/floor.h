// An installed toolkit also has this header as lib/math/floor.h.
#pragma once

constexpr int kMiniatureValue = 7;
