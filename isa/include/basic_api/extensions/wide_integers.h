// Shifts by unsigned distances, and shifts and packing of 64-bit lanes. The intrinsics have the same names on every
// SoC, so this extension declares nothing: they test `kHasWideIntegers` (intrinsics/reg/logic.h).
#pragma once
