// Executing a plan must leave UB and the registers in the same state as executing its instructions sequentially.
#include <random>

#include "isa/vector_unit.h"
#include "tests/support/catch.h"

using namespace davsim;

namespace {

constexpr uint32_t kUbByteCount = 16384;
constexpr RegisterId kTestRegisterCount = 4;
constexpr uint32_t kMaxTestIterationCount = 20;
constexpr RegisterId kRegistersEnd = kFirstAllocated + kTestRegisterCount + kMaxTestIterationCount;

/// Generates `length` instructions on few registers and addresses, so that the sources of forwarded loads are often
/// overwritten or overlapped.
std::vector<RegisterOp> generate_register_ops(std::mt19937& random, size_t length) {
    const auto pick_random = [&](auto... choices) { return std::array{choices...}[random() % sizeof...(choices)]; };
    const auto pick_register = [&] { return static_cast<RegisterId>(kFirstAllocated + random() % kTestRegisterCount); };
    std::vector<RegisterOp> ops;
    while (ops.size() < length) {
        RegisterOp op{{Opcode::Add, DType::I32},
                      pick_register(),
                      pick_register(),
                      pick_register(),
                      pick_random(kFullMask, kFullMask, get_prefix_mask(4, 64), get_prefix_mask(4, 9), pick_register()),
                      0,
                      nullptr};
        op.code = pick_random(Opcode::Add, Opcode::MulAddDst, Opcode::Less, Opcode::Select, Opcode::Move, Opcode::Load,
                              Opcode::Load, Opcode::Store, Opcode::Store, Opcode::StoreBlocks, Opcode::LoadBlocks,
                              Opcode::ReduceMax, Opcode::Cast);
        if (accesses_memory(op.get_dataflow_kind()))
            op.operand = random() % 8 * pick_random(kBlockBytes, kVectorBytes, kVectorBytes);
        else op.flags = pick_random(0, 0, +Operation::kMerging);
        if (op.code == Opcode::Add && random() % 2 == 0) {
            op.flags |= Operation::kScalar;
            op.operand = random() % 2;
        }
        if (op.code == Opcode::Move || op.code == Opcode::Load)
            op.variant = static_cast<uint8_t>(pick_random(Shuffle::Copy, Shuffle::Copy, Shuffle::Odd));
        if (op.code == Opcode::Cast) {
            op.type = pick_random(DType::F32, DType::F16);
            op.detail =
                encode_cast_detail(op.type == DType::F32 ? DType::BF16 : DType::F32, pick_random(kDenseLayout, 0U, 1U));
        }
        if (op.code == Opcode::Load) op.mask = kFullMask;
        if (op.get_dataflow_kind() == DataflowKind::Gather || op.get_dataflow_kind() == DataflowKind::Scatter)
            op.detail = 2;
        if (op.get_dataflow_kind() == DataflowKind::Store || op.get_dataflow_kind() == DataflowKind::Scatter) {
            op.dst = kNoRegister;
            if (!ops.empty() && ops.back().dst != kNoRegister && random() % 2 == 0) op.a = ops.back().dst;
        }
        ops.push_back(op);
    }
    return ops;
}

/// Appends a loop to `ops` in which each instruction has its own UB stride. Some loops also vary scalars, or vary
/// registers and source locations as unrolled code does.
void append_random_loop(std::mt19937& random, std::vector<RegisterOp>& ops) {
    std::vector<RegisterOp> body = generate_register_ops(random, 1 + random() % 6);
    std::vector<uint32_t> strides;
    for (RegisterOp& op : body) {
        strides.push_back(std::array{0, 128, 256, 256, 256, -256}[random() % 6]);
        if (accesses_memory(op.get_dataflow_kind()))
            op.operand += (1 + random() % 2) * kUbByteCount / 3 / kVectorBytes * kVectorBytes;
    }
    static const std::array<SourceLocation, kMaxTestIterationCount + 1> sites{};
    const uint32_t varying_operand = random() % 16;
    for (uint32_t remaining_iterations = 1 + random() % kMaxTestIterationCount; remaining_iterations > 0;
         --remaining_iterations) {
        ops.insert(ops.end(), body.begin(), body.end());
        for (size_t i = 0; i < body.size(); ++i) {
            if (accesses_memory(body[i].get_dataflow_kind()))
                body[i].operand = get_ub_offset(body[i].operand + strides[i]);
            else body[i].operand += strides[i] == 128 ? 1 : 0;
            if (varying_operand % 4 == 0) body[i].site = &sites[remaining_iterations];
            const std::array ids = {&body[i].dst, &body[i].a, &body[i].b, &body[i].mask};
            if (varying_operand < ids.size() && *ids[varying_operand] >= kFirstAllocated) ++*ids[varying_operand];
        }
    }
}

std::vector<RegisterOp> generate_vector_program(std::mt19937& random) {
    std::vector<RegisterOp> ops;
    for (RegisterId id = kFirstAllocated; id < kRegistersEnd; ++id)
        ops.push_back({{Opcode::Load, DType::U32}, id, 0, 0, kFullMask, 0, nullptr});
    for (int part = 0; part < 3; ++part) {
        std::ranges::copy(generate_register_ops(random, random() % 20), std::back_inserter(ops));
        append_random_loop(random, ops);
    }
    return ops;
}

}  // namespace

TEST_CASE("a planned vector function gives the same result as sequential execution", "[plan]") {
    std::mt19937 random(1);  // NOLINT(cert-msc*)
    alignas(64) std::array<std::array<uint8_t, kUbByteCount + UnifiedBuffer::kPaddingBytes>, 2> memory{};
    VectorUnit sequential({memory[0].data(), kUbByteCount});
    VectorUnit planned({memory[1].data(), kUbByteCount});
    Prefetcher prefetcher;
    int batched_loop_count = 0;
    for (int round = 0; round < 4000; ++round) {
        std::ranges::generate(std::span(reinterpret_cast<uint32_t*>(memory[0].data()), memory[0].size() / 4),
                              std::ref(random));
        memory[1] = memory[0];
        const std::vector<RegisterOp> ops = generate_vector_program(random);
        std::array<uint64_t, 32> scalars{};
        std::ranges::generate(scalars, [&] { return random() % 3; });
        const uint64_t control = round % 4 == 0 ? ControlRegisters::kIntegersSaturate : ControlRegisters{}.control;
        std::array<Trace, 2> traces;
        sequential.execute_ops(ops, {scalars, control}, traces[0]);
        const VectorPlan plan = planned.make_plan(ops, control);
        planned.execute_ops(ops, plan, {scalars, control}, traces[1], prefetcher);
        for (const VectorPlan::Loop& loop : plan.loops)
            batched_loop_count += loop.batch_size > 1 && loop.body.size() > 1 ? 1 : 0;
        INFO("round " << round);
        REQUIRE((memory[0] == memory[1]));
        REQUIRE(traces[0] == traces[1]);
        for (RegisterId id = kFirstAllocated; id < kRegistersEnd; ++id)
            REQUIRE(std::memcmp(sequential.read_register(id), planned.read_register(id), kVectorBytes) == 0);
    }
    CHECK(batched_loop_count > 200);
}
