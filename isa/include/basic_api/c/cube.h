// The C API's types and calls of the cube core. Code that names a call compiles, but executing it aborts as
// unsupported.
#pragma once

#include "intrinsics/cube.h"

using asc_quant_mode = QuantMode_t;
enum class asc_dual_dst_mode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };
enum class asc_hf32_round_mode : uint8_t { NEAREST_AWAY, NEAREST_EVEN, NEAREST_ZERO = NEAREST_AWAY };
enum class asc_l13d_repeat_direction : uint8_t { M_DIRECTION, K_DIRECTION };
enum class asc_relu_pre_mode : uint8_t { NONE, NORMAL, SCALAR, VECTOR };
enum class asc_unit_flag_mode : uint8_t { DISABLE, ENABLE_KEEP = 2, ENABLE_UPDATE };
enum class asc_channel_pad_mode : uint8_t {
    NONE,
    EXPAND_1B,
    EXPAND_2B,
    EXPAND_4B,
    EXPAND_8B,
    EXPAND_16B,
    COMPACT_4B,
    COMPACT_8B,
    COMPACT_16B
};

/// Declares a register's layout, and the two constants for its default `value`. The last arguments are its fields.
#define DAVSIM_LAYOUT(Type, value, value_name, default_name, ...) \
    constexpr uint64_t value_name = value;                        \
    union Type {                                                  \
        uint64_t config = value;                                  \
        struct {                                                  \
            uint64_t __VA_ARGS__;                                 \
        };                                                        \
    };                                                            \
    constexpr Type default_name;
#define DAVSIM_CUBE(name) DAVSIM_UNSUPPORTED_INTRINSIC(void, name, "of the cube core")
#define DAVSIM_CUBE_AND_SYNC(name) DAVSIM_CUBE(name) DAVSIM_CUBE(name##_sync)

// clang-format off
DAVSIM_LAYOUT(asc_fill_value_config, 0, ASC_FILL_VALUE_DEFAULT_VALUE, ASC_FILL_VALUE_DEFAULT_CFG,
              repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17)
DAVSIM_LAYOUT(asc_set_l0c_copy_params_config, 0, ASC_DEFAULT_SET_L0C_COPY_PARAMS_CONFIG_VALUE,
              ASC_DEFAULT_SET_L0C_COPY_PARAMS_CFG, nd_num : 16, src_nd_stride : 16, dst_nd_stride : 16)
DAVSIM_LAYOUT(asc_load3d_v2_config, 0x10000, ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE, ASC_DEFAULT_LOAD3D_V2_CONFIG,
              rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39)
DAVSIM_LAYOUT(asc_l13d_fmatrix_config, 0, ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE, ASC_DEFAULT_L13D_FMATRIX_CONFIG,
              l1_width : 16, l1_height : 16, padding_left_size : 8, padding_right_size : 8, padding_top_size : 8,
              padding_bottom_size : 8)

DAVSIM_CUBE_AND_SYNC(asc_copy_gm2l1) DAVSIM_CUBE_AND_SYNC(asc_copy_gm2l1_align)
DAVSIM_CUBE_AND_SYNC(asc_copy_gm2l1_dn2nz) DAVSIM_CUBE_AND_SYNC(asc_copy_gm2l1_nd2nz)
DAVSIM_CUBE_AND_SYNC(asc_copy_l0c2gm) DAVSIM_CUBE_AND_SYNC(asc_copy_l0c2l1) DAVSIM_CUBE_AND_SYNC(asc_copy_l0c2ub)
DAVSIM_CUBE_AND_SYNC(asc_copy_l12bt) DAVSIM_CUBE_AND_SYNC(asc_copy_l12fb) DAVSIM_CUBE_AND_SYNC(asc_copy_l12l0a)
DAVSIM_CUBE_AND_SYNC(asc_copy_l12l0a_mx) DAVSIM_CUBE_AND_SYNC(asc_copy_l12l0a_transpose)
DAVSIM_CUBE_AND_SYNC(asc_copy_l12l0b) DAVSIM_CUBE_AND_SYNC(asc_copy_l12l0b_mx)
DAVSIM_CUBE_AND_SYNC(asc_copy_l12l0b_trans) DAVSIM_CUBE_AND_SYNC(asc_copy_l12l0b_transpose)
DAVSIM_CUBE_AND_SYNC(asc_copy_l12ub) DAVSIM_CUBE_AND_SYNC(asc_copy_ub2l1) DAVSIM_CUBE(asc_disable_hf32)
DAVSIM_CUBE(asc_disable_hif8) DAVSIM_CUBE(asc_enable_fp8) DAVSIM_CUBE(asc_enable_hf32)
DAVSIM_CUBE(asc_enable_hf32_trans) DAVSIM_CUBE(asc_enable_hif8) DAVSIM_CUBE_AND_SYNC(asc_fill_l1)
DAVSIM_CUBE_AND_SYNC(asc_mmad) DAVSIM_CUBE_AND_SYNC(asc_mmad_mx) DAVSIM_CUBE(asc_set_fp32_mode)
DAVSIM_CUBE(asc_set_gm2l1_loop1_stride) DAVSIM_CUBE(asc_set_gm2l1_loop2_stride) DAVSIM_CUBE(asc_set_gm2l1_loop_size)
DAVSIM_CUBE(asc_set_gm2l1_nz_para) DAVSIM_CUBE(asc_set_gm2l1_pad) DAVSIM_CUBE(asc_set_gm2l1_padding)
DAVSIM_CUBE(asc_set_hf32_round_mode) DAVSIM_CUBE(asc_set_l0c2gm_channel_para) DAVSIM_CUBE(asc_set_l0c2gm_config)
DAVSIM_CUBE(asc_set_l0c2gm_lrelu_alpha) DAVSIM_CUBE(asc_set_l0c2gm_nz2nd) DAVSIM_CUBE(asc_set_l0c2gm_quant_post)
DAVSIM_CUBE(asc_set_l0c2gm_relu_alpha) DAVSIM_CUBE(asc_set_l0c_copy_channel_para) DAVSIM_CUBE(asc_set_l0c_copy_config)
DAVSIM_CUBE(asc_set_l0c_copy_lrelu_alpha) DAVSIM_CUBE(asc_set_l0c_copy_nz_para) DAVSIM_CUBE(asc_set_l0c_copy_prequant)
DAVSIM_CUBE(asc_set_l0c_copy_relu_alpha) DAVSIM_CUBE(asc_set_l12l0_padding_val) DAVSIM_CUBE(asc_set_l12l0a_3d_padding)
DAVSIM_CUBE(asc_set_l12l0b_3d_padding) DAVSIM_CUBE(asc_set_l13d_fmatrix) DAVSIM_CUBE(asc_set_l13d_fmatrix_b)
DAVSIM_CUBE(asc_set_l13d_padding) DAVSIM_CUBE(asc_set_l13d_rpt) DAVSIM_CUBE(asc_set_l13d_rpt_b)
DAVSIM_CUBE(asc_set_l3d_rpt_b) DAVSIM_CUBE(asc_set_mmad_direction_m) DAVSIM_CUBE(asc_set_mmad_direction_n)
// A vector core uses these to synchronize with its cube core.
DAVSIM_CUBE(asc_sync_block_arrive) DAVSIM_CUBE(asc_sync_block_wait)
DAVSIM_CUBE(asc_sync_intra_arrive) DAVSIM_CUBE(asc_sync_intra_wait)
DAVSIM_UNSUPPORTED_INTRINSIC(uint8_t, asc_get_pipe_m_idle_slot_count, "of the cube core")
DAVSIM_UNSUPPORTED_INTRINSIC(uint8_t, asc_get_pipe_mte1_idle_slot_count, "of the cube core")
DAVSIM_UNSUPPORTED_INTRINSIC(uint8_t, asc_get_pipe_fix_idle_slot_count, "of the cube core")
// clang-format on

#undef DAVSIM_LAYOUT
#undef DAVSIM_CUBE
#undef DAVSIM_CUBE_AND_SYNC
