#pragma once

constexpr int kCount = 8;
enum class Fault { kNone, kRace, kHang };

void Negate(float* values, Fault fault);
