// The cube core's types and intrinsics. Code that names one compiles, but executing it aborts as unsupported.
#pragma once

#include "intrinsics/core/unmodeled.h"

// No instruction in davsim reads these values, so they are not the chip's encodings.
enum QuantMode_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    VDEQF16,
    QF322B8_PRE,
    VQF322B8_PRE,
    REQ8,
    VREQ8,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE,
    QF322FP8_PRE,
    VQF322FP8_PRE,
    QF322HIF8_PRE,
    VQF322HIF8_PRE,
    QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID,
    QS322BF16_PRE,
    VQS322BF16_PRE,
    SHIFTS322S16,
    VSHIFTS322S16,
};
enum QuantMode_post { NoConv };
enum mem_t {};
enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

// Only the vendor's library names these, and programs use such short names for other things.
#ifdef DAVSIM_DEVKIT
enum addr_cal_mode_t { inc };
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
#endif

#define DAVSIM_CUBE(name) DAVSIM_UNSUPPORTED_INTRINSIC(void, name, "of the cube core")
// clang-format off
DAVSIM_CUBE(broadcast_ub_to_cc) DAVSIM_CUBE(copy_cbuf_to_bt) DAVSIM_CUBE(copy_cbuf_to_fbuf) DAVSIM_CUBE(copy_cbuf_to_gm)
DAVSIM_CUBE(copy_cbuf_to_ubuf) DAVSIM_CUBE(copy_gm_to_cbuf) DAVSIM_CUBE(copy_gm_to_cbuf_align_v2)
DAVSIM_CUBE(copy_gm_to_cbuf_multi_dn2nz) DAVSIM_CUBE(copy_gm_to_cbuf_multi_nd2nz) DAVSIM_CUBE(copy_gm_to_cbuf_v2)
DAVSIM_CUBE(copy_matrix_cc_to_cbuf) DAVSIM_CUBE(copy_matrix_cc_to_cbuf_s4) DAVSIM_CUBE(copy_matrix_cc_to_gm)
DAVSIM_CUBE(copy_matrix_cc_to_gm_s4) DAVSIM_CUBE(copy_matrix_cc_to_ub) DAVSIM_CUBE(copy_matrix_cc_to_ub_s4)
DAVSIM_CUBE(copy_ubuf_to_cbuf) DAVSIM_CUBE(create_cbuf_matrix) DAVSIM_CUBE(create_cbuf_matrix_bf16)
DAVSIM_CUBE(create_cbuf_matrix_h) DAVSIM_CUBE(create_cbuf_matrix_ui) DAVSIM_CUBE(hset_flag) DAVSIM_CUBE(hwait_flag)
DAVSIM_CUBE(img2colv2_cbuf_to_ca) DAVSIM_CUBE(img2colv2_cbuf_to_cb) DAVSIM_CUBE(load_cbuf_to_ca)
DAVSIM_CUBE(load_cbuf_to_ca_mx) DAVSIM_CUBE(load_cbuf_to_ca_s4) DAVSIM_CUBE(load_cbuf_to_ca_transpose)
DAVSIM_CUBE(load_cbuf_to_cb) DAVSIM_CUBE(load_cbuf_to_cb_mx) DAVSIM_CUBE(load_cbuf_to_cb_s4)
DAVSIM_CUBE(load_cbuf_to_cb_transpose) DAVSIM_CUBE(load_cbuf_to_cb_transpose_s4) DAVSIM_CUBE(load_gm_to_cbuf_2dv2)
DAVSIM_CUBE(load_gm_to_cbuf_2dv2_s4) DAVSIM_CUBE(mad) DAVSIM_CUBE(mad_bf16s4) DAVSIM_CUBE(mad_f16s4) DAVSIM_CUBE(mad_mx)
DAVSIM_CUBE(mad_s8s4) DAVSIM_CUBE(set_aipp_spr_18) DAVSIM_CUBE(set_aipp_spr_19) DAVSIM_CUBE(set_aipp_spr_20)
DAVSIM_CUBE(set_aipp_spr_21) DAVSIM_CUBE(set_aipp_spr_9) DAVSIM_CUBE(set_channel_para) DAVSIM_CUBE(set_fmatrix)
DAVSIM_CUBE(set_fmatrix_b) DAVSIM_CUBE(set_fpc) DAVSIM_CUBE(set_l3d_rpt) DAVSIM_CUBE(set_l3d_rpt_b)
DAVSIM_CUBE(set_loop1_stride_outtol1) DAVSIM_CUBE(set_loop2_stride_outtol1) DAVSIM_CUBE(set_loop3_para)
DAVSIM_CUBE(set_loop_size_outtol1) DAVSIM_CUBE(set_lrelu_alpha) DAVSIM_CUBE(set_mte2_nz_para)
DAVSIM_CUBE(set_mte2_src_para) DAVSIM_CUBE(set_pad_val_outtol1) DAVSIM_CUBE(set_padding) DAVSIM_CUBE(set_padding_b)
DAVSIM_CUBE(set_quant_post) DAVSIM_CUBE(set_quant_pre) DAVSIM_CUBE(set_relu_alpha)
// clang-format on
#undef DAVSIM_CUBE
