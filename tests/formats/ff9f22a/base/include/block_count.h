#pragma once

constexpr int kBlockCount = 4;
