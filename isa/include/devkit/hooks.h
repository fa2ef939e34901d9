// The table of the library's functions that the compiler pass hooks. devkit/probe.asc must reach each of them.
#pragma once

#include "devkit/allocator_hooks.h"
#include "devkit/queue_hooks.h"
#include "devkit/sync_hooks.h"
#include "devkit/tensor_hooks.h"

#define DAVSIM_HOOK(function, kind, hook, ...) \
    {"AscendC::" function, davsim::LibraryHook::kind, reinterpret_cast<const void*>(&davsim::hook), __VA_ARGS__}

// clang-format off
extern "C" [[gnu::used]] inline const davsim::LibraryHook davsim_library_hooks[] = {
    // Allocators.
    DAVSIM_HOOK("TPipe::Init", kBefore, devkit::start_pipe),
    DAVSIM_HOOK("TPipe::DestroyWithoutPipeAll", kBefore, devkit::end_pipe),
    DAVSIM_HOOK("TPipe::Reset", kAfter, devkit::record_reset),
    DAVSIM_HOOK("TPipe::InitBuffer(*&, unsigned char, unsigned int)", kBefore, devkit::check_pipe_queue),
    DAVSIM_HOOK("TPipe::InitBuffer(*&, unsigned char, unsigned int)", kAfter, devkit::register_pipe_queue),
    DAVSIM_HOOK("TPipe::InitBuffer(AscendC::TBuf&, unsigned int)", kBefore, devkit::check_pipe_buffer),
    DAVSIM_HOOK("TPipe::InitBuffer(AscendC::TBuf&, unsigned int)", kAfter, devkit::register_pipe_buffer),
    DAVSIM_HOOK("TPipe::InitBuffer(*&, AscendC::Std::tuple const&*)", kAfter, devkit::register_addressed_queue),
    DAVSIM_HOOK("TPipe::InitBufPool(*&, unsigned int)", kBefore, devkit::register_pipe_pool),
    DAVSIM_HOOK("TPipe::AllocEventID", kResult, devkit::check_event_id),
    DAVSIM_HOOK("TPipe::FetchEventID", kResult, devkit::check_event_id),
    DAVSIM_HOOK("TPipe::ReleaseEventID", kBefore, devkit::check_released_event_id),
    DAVSIM_HOOK("AllocMutexID", kResult, devkit::check_lock_id),
    DAVSIM_HOOK("TBufPoolExtImpl::Reset", kAfter, devkit::record_reset),
    DAVSIM_HOOK("TBufPoolExtImpl::InitBuffer(*&, unsigned char, unsigned int)", kBefore, devkit::check_pool_queue, 2),
    DAVSIM_HOOK("TBufPoolExtImpl::InitBuffer(*&, unsigned char, unsigned int)", kAfter, devkit::register_pool_queue, 2),
    DAVSIM_HOOK("TBufPoolExtImpl::InitBuffer(AscendC::TBuf&, unsigned int)", kBefore, devkit::check_pool_buffer, 2),
    DAVSIM_HOOK("TBufPoolExtImpl::InitBuffer(AscendC::TBuf&, unsigned int)", kAfter, devkit::register_pool_buffer, 2),
    DAVSIM_HOOK("TBufPoolExtImpl::InitBufPool(*&, unsigned int)", kBefore, devkit::register_nested_pool, 2),
    DAVSIM_HOOK("TQueBind::InitBufHandle", kAfter, devkit::register_custom_record),

    // Queues.
    DAVSIM_HOOK("TQueBind::AllocBuffer", kBefore, devkit::check_free_record, 3),
    DAVSIM_HOOK("TQueBind::AllocBuffer", kResult, devkit::take_record, 3),
    DAVSIM_HOOK("TQueBind::EnQue(unsigned char*)", kBefore, devkit::enqueue_record, 3),
    DAVSIM_HOOK("TQueBind::DeQue()", kBefore, devkit::dequeue_record, 3),
    DAVSIM_HOOK("TQueBind::DeQue(AscendC::LocalTensor&)", kBefore, devkit::dequeue_in_place, 3),
    DAVSIM_HOOK("TQueBind::FreeBuffer", kBefore, devkit::free_record, 3),

    // The buffer of a tensor.
    DAVSIM_HOOK("TQueBind::Buf2Tensor", kAfter, devkit::bind_tensor_to_record),
    DAVSIM_HOOK("TQueBind::AllocTensor(AscendC::LocalTensor&)", kAfter, devkit::bind_argument_to_record),
    DAVSIM_HOOK("TBuf::TBuf()", kAfter, devkit::clear_buffer_record),
    DAVSIM_HOOK("TBuf::Get(unsigned int) -> object", kBefore, devkit::check_buffer_record),
    DAVSIM_HOOK("TBuf::Get(unsigned int) -> object", kAfter, devkit::bind_tensor_to_record),
    DAVSIM_HOOK("TBuf::GetWithOffset", kBefore, devkit::check_buffer_record),
    DAVSIM_HOOK("TBuf::GetWithOffset", kAfter, devkit::bind_tensor_to_record),
    DAVSIM_HOOK("BaseLocalTensor::SetAddr", kAfter, devkit::clear_buffer_id),
    DAVSIM_HOOK("BaseLocalTensor::InitBuffer", kAfter, devkit::clear_buffer_id),
    DAVSIM_HOOK("LocalTensor::LocalTensor()", kAfter, devkit::initialize_tensor),
    DAVSIM_HOOK("LocalTensor::CreateTensor", kAfter, devkit::register_tensor),
    DAVSIM_HOOK("LocalTensor::ReinterpretCast", kAfter, devkit::copy_buffer_id),
    DAVSIM_HOOK("LocalTensor::GetPhyAddr(unsigned int)", kResult, devkit::add_buffer_id),

    // The accessors that auto-sync tracks. GlobalTensor::SetValue is not one of them.
    DAVSIM_HOOK("LocalTensor::GetValue", kAccess, devkit::bind_local_access),
    DAVSIM_HOOK("LocalTensor::SetValue", kAccess, devkit::bind_local_access),
    DAVSIM_HOOK("LocalTensor::operator()", kResult, devkit::mark_element<__ubuf__ char*>),
    DAVSIM_HOOK("GlobalTensor::GetValue", kAccess, devkit::keep_global_access),
    DAVSIM_HOOK("GlobalTensor::operator()", kResult, devkit::mark_element<__gm__ char*>),

    // Workspaces, and communication between cores through GM.
    DAVSIM_HOOK("GetUserWorkspace", kInstead, get_user_workspace),
    DAVSIM_HOOK("IBSet", kInstead, devkit::toggle_flag<1>, 1),
    DAVSIM_HOOK("IBWait", kInstead, devkit::toggle_flag<0>, 1),
    DAVSIM_HOOK("SyncAll(AscendC::GlobalTensor const&, *)", kInstead, devkit::sync_all, 1),
    DAVSIM_HOOK("InitDetermineComputeWorkspace", kInstead, devkit::start_sequence),
    DAVSIM_HOOK("WaitPreBlock", kInstead, devkit::wait_for_previous_block),
    DAVSIM_HOOK("NotifyNextBlock", kInstead, devkit::notify_next_block),
    DAVSIM_HOOK("GroupBarrier::GroupBarrier(unsigned char*, *)", kInstead, devkit::create_group_barrier, 1),
    DAVSIM_HOOK("GroupBarrier::Arrive", kInstead, devkit::arrive_at_barrier),
    DAVSIM_HOOK("GroupBarrier::Wait", kInstead, devkit::wait_at_barrier),
    DAVSIM_HOOK("GroupBarrier::GetWorkspaceLen", kInstead, devkit::get_barrier_bytes),
    DAVSIM_HOOK("ScmDataCopyMsg", kInstead, devkit::reject_cube_message),

    // The one call for which davsim's host code does not compute the library's tiling.
    DAVSIM_HOOK("ConfusionTransposeImpl", kBefore, devkit::check_transpose_type),
};
// clang-format on

#undef DAVSIM_HOOK
