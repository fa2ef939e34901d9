#pragma once

constexpr float kOffset = 0.5F;
