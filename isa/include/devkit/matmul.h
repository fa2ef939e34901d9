// Includes DAVSIM_MATMUL_HEADER, one of the library's matmul headers, which many vector kernels include and do not use.
// Their `Init` is overloaded for tiling data in GM, which is the default address space in davsim. So the parameter of
// that overload becomes a pointer to a pointer, and the other overload takes both.
#pragma push_macro("gmCubeTiling")
#define gmCubeTiling (*davsim_unused_tiling)
#include DAVSIM_MATMUL_HEADER
#pragma pop_macro("gmCubeTiling")
#undef DAVSIM_MATMUL_HEADER
