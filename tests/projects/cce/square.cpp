// Squares 64 floats with intrinsics alone, and no include.
__global__[aicore] void square(__gm__ float* values, bool waits_for_load) {
    auto* const tile = (__ubuf__ float*)0;
    copy_gm_to_ubuf_align_v2(tile, values, 0, 1, 256, 0, 0, false, 0, 256, 256);
    if (waits_for_load) {
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    }
    __VEC_SCOPE__ {
        vector_f32 value;
        const vector_bool mask = pset_b32(PAT_ALL);
        vlds(value, tile, 0, NORM);
        vmul(value, value, value, mask, MODE_ZEROING);
        vsts(value, tile, 0, NORM_B32, mask);
    }
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm_align_v2(values, tile, 0, 1, 256, 0, 256, 256);
}

void launch_square(float* values, bool waits_for_load) { square<<<1, nullptr, nullptr>>>(values, waits_for_load); }
