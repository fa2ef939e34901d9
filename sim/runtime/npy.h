// Reads and writes NumPy's .npy files. Both byte orders, and both C and Fortran order, can be read.
#pragma once

#include "sim/runtime/tensor.h"

namespace davsim::runtime {

/// Also checks that `file` is not truncated.
TensorType read_npy_type(const fs::path& file);
/// NumPy lacks some dtypes. A file may store bfloat16 as float32, and any such dtype as unsigned integers with the same
/// bits.
bool can_read_npy_as(const fs::path& file, DType dtype);
/// Converts the elements to `dtype` if the file's dtype has a different size.
void read_npy(const fs::path& file, DType dtype, uint8_t* bytes);
/// bfloat16 is written as float32, which NumPy can read.
void write_npy(const fs::path& file, const TensorType& type, const uint8_t* bytes);

}  // namespace davsim::runtime
