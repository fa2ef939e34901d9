// The terms of supported_forms.def. They are macros, so that a row can be both compiled and turned into a string.
#pragma once

// The prefix of a call's name.
#define DAVSIM_SCOPE_Reg "Reg::"
#define DAVSIM_SCOPE_Tensor ""
#define DAVSIM_SCOPE_C ""

// What a row constrains.
#define DAVSIM_SUBJECT_element "the element type"
#define DAVSIM_SUBJECT_count "the element type of the overload with a count"
#define DAVSIM_SUBJECT_masked "the element type of the overloads with a mask"
#define DAVSIM_SUBJECT_masked_tensors "the element type of the overloads with a mask and two tensors"
#define DAVSIM_SUBJECT_count_pair "Pair<dst, src> of the overload with a count"
#define DAVSIM_SUBJECT_masked_pair "Pair<dst, src> of the overloads with a mask"
#define DAVSIM_SUBJECT_dst_src "Pair<dst, src>"
#define DAVSIM_SUBJECT_dst "the element type of dst"
#define DAVSIM_SUBJECT_src "the element type of src"
#define DAVSIM_SUBJECT_scalar "the type of scalarValue"
#define DAVSIM_SUBJECT_distance "the element type of srcReg1"
#define DAVSIM_SUBJECT_shift "Pair<src0, src1> of a shift by a tensor"
#define DAVSIM_SUBJECT_carry "the element type of an operation with a carry"
#define DAVSIM_SUBJECT_merge "the merge mode"
#define DAVSIM_SUBJECT_round "roundMode"
#define DAVSIM_SUBJECT_layout "layout"
#define DAVSIM_SUBJECT_precise "the element type with precisionMode or a 0 ULP or FAST_INVERSE algorithm"
#define DAVSIM_SUBJECT_subnormal "the element type with PRECISION_1ULP_FTZ_FALSE"
#define DAVSIM_SUBJECT_exact "the element type with PRECISION_0ULP_FTZ_FALSE"
#define DAVSIM_SUBJECT_size "the element size in bytes"
#define DAVSIM_SUBJECT_lane_size "the bytes of an element in one register (64-bit types need RegTraitNumTwo)"
#define DAVSIM_SUBJECT_block_size "the element size in bytes with DATA_BLOCK_COPY"
#define DAVSIM_SUBJECT_mask_size "the size of T in bytes for a MaskReg"
#define DAVSIM_SUBJECT_masked_size "the element size in bytes of the overloads with a mask"
#define DAVSIM_SUBJECT_registers "REG_NUM of the overloads with an AddrReg, the AR offset, two registers or blocks"
#define DAVSIM_SUBJECT_dist "dist of the overloads with one register"
#define DAVSIM_SUBJECT_dual_dist "dist of the overloads with two registers"
#define DAVSIM_SUBJECT_mask_dist "dist of the overloads with a MaskReg"
#define DAVSIM_SUBJECT_index "the element type of the indices"
#define DAVSIM_SUBJECT_lookup "Pair<element size, index type> of a gather from a register"
#define DAVSIM_SUBJECT_size_index "Pair<element size in UB, index type>"
#define DAVSIM_SUBJECT_sizes "Pair<element size of dstReg, element size in UB>"
#define DAVSIM_SUBJECT_size_pattern "Pair<element size, element type of src1Pattern>"
#define DAVSIM_SUBJECT_barrier "Barrier<src, dst>"
#define DAVSIM_SUBJECT_spr "the element type of the overloads that write CMPMASK"
#define DAVSIM_SUBJECT_bits "the element type of the bit mask"
#define DAVSIM_SUBJECT_sum "the element type of dst of a sum"
#define DAVSIM_SUBJECT_reduction "reduceType"
#define DAVSIM_SUBJECT_double_float "the element type with DOUBLE_FLOAT_TECH"
#define DAVSIM_SUBJECT_condition "the element type of the condition"
#define DAVSIM_SUBJECT_rounds "Rounds"
#define DAVSIM_SUBJECT_pattern "the element type of the overloads with a pattern"
#define DAVSIM_SUBJECT_statistics "Pair<src, statistics>"
#define DAVSIM_SUBJECT_gamma "Pair<inputX, gamma>"
#define DAVSIM_SUBJECT_variance "the element type of the overloads that return the variance"
#define DAVSIM_SUBJECT_merge_sort "the element type with MERGE_SORT"
#define DAVSIM_SUBJECT_byte_masked "the element type of the overloads with a byte mask"
#define DAVSIM_SUBJECT_warp "the type of a SIMT thread's value"
#define DAVSIM_SUBJECT_tiled "the element type of the overloads with a tiling"

// Groups of types and modes.
#define DAVSIM_INT8 int8_t, uint8_t
#define DAVSIM_INT16 int16_t, uint16_t
#define DAVSIM_INT32 int32_t, uint32_t
#define DAVSIM_INT64 int64_t, uint64_t
#define DAVSIM_FLOATS half, bfloat16_t, float
#define DAVSIM_COMPLEX complex32, complex64
#define DAVSIM_FP8 fp8_e4m3fn_t, fp8_e5m2_t, fp8_e8m0_t, hifloat8_t
#define DAVSIM_FP4 fp4x2_e2m1_t, fp4x2_e1m2_t
#define DAVSIM_INTEGERS DAVSIM_INT8, DAVSIM_INT16, DAVSIM_INT32, DAVSIM_INT64
#define DAVSIM_ROUNDED CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC
#define DAVSIM_TWO_LAYOUTS ZERO, ONE
#define DAVSIM_FOUR_LAYOUTS ZERO, ONE, TWO, THREE
#define DAVSIM_SATURATION NO_SAT, SAT

#define DAVSIM_QUOTE(...) #__VA_ARGS__
/// The arguments as a string, with their groups expanded.
#define DAVSIM_STRINGIFY(...) DAVSIM_QUOTE(__VA_ARGS__)
