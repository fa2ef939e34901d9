// The Philox 4x32 generator of Salmon, Moraes, Dror and Shaw (2011).
#pragma once

#include "adv_api/call.h"
#include "basic_api/reg/compound.h"
#include "basic_api/reg/compute.h"

namespace AscendC {

constexpr uint16_t PHILOX_KEY_SIZE = 2;
constexpr uint16_t PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];

struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
};

namespace PhiloxInternal {
constexpr uint32_t CONST_MUL_0 = 0xd2511f53;
constexpr uint32_t CONST_MUL_1 = 0xcd9e8d57;
constexpr uint32_t CONST_KEY_ADD_0 = 0x9e3779b9;
constexpr uint32_t CONST_KEY_ADD_1 = 0xbb67ae85;
constexpr uint32_t ELE_CNT_B32_ONCE = VECTOR_REG_WIDTH / sizeof(uint32_t);
}  // namespace PhiloxInternal

/// Applies `Rounds` rounds to each lane's counter, and advances its key. The first four registers are temporaries.
template <uint16_t Rounds, typename Words>
void SpNetworkKernel(Words& low0, Words& high0, Words& low1, Words& high1, Words& counter0, Words& counter1,
                     Words& counter2, Words& counter3, Words& key0, Words& key1, Words& multiplier0, Words& multiplier1,
                     Reg::MaskReg& mask) {
    const auto apply_half_round = [&](Words& even, Words& odd, Words& low, Words& high, Words& key, uint32_t key_step) {
        Reg::Xor(high, high, odd, mask);
        Reg::Xor(even, high, key, mask);
        odd = low;
        Reg::Adds(key, key, key_step, mask);
    };
    for (uint16_t round = 0; round < Rounds; ++round) {
        Reg::Mull(low0, high0, counter0, multiplier0, mask);
        Reg::Mull(low1, high1, counter2, multiplier1, mask);
        apply_half_round(counter0, counter1, low1, high1, key0, PhiloxInternal::CONST_KEY_ADD_0);
        apply_half_round(counter2, counter3, low0, high0, key1, PhiloxInternal::CONST_KEY_ADD_1);
    }
}

/// Each counter value yields four numbers. Consecutive rows start `params.stride` numbers apart in that sequence.
template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& params) {
    DAVSIM_CHECK(Tensor, PhiloxRandom, element, T);
    DAVSIM_CHECK(Tensor, PhiloxRandom, rounds, Rounds);
    using namespace davsim::library;
    using namespace PhiloxInternal;
    using davsim::Shuffle;
    const uint32_t count = params.row * params.column, counters_per_row = DivCeil(params.column, 4);
    const davsim::VectorScope scope(true);
    for_each_register<uint32_t>(DivCeil(count, 4), [&](uint32_t first, uint32_t /*lanes*/) {
        const UInts counter_index = make_lane_indices<uint32_t>(first), row = counter_index / counters_per_row;
        UInts state[4], carry = counter_index + row * (params.stride / 4 - counters_per_row);
        for (uint32_t i = 0; i < 4; ++i) {
            state[i] = carry + counter[i];
            carry = select<uint32_t>(state[i] < counter[i], 1, 0);
        }
        for (uint32_t round = 0; round < Rounds; ++round) {
            constexpr uint32_t kMultipliers[] = {CONST_MUL_0, CONST_MUL_1};
            UInts high0 = apply_opcode<UInts>(davsim::Opcode::MulHigh, state[0], kMultipliers[0]),
                  low0 = state[0] * kMultipliers[0];
            state[0] = apply_opcode<UInts>(davsim::Opcode::MulHigh, state[2], kMultipliers[1]) ^ state[1] ^
                       (key[0] + round * CONST_KEY_ADD_0);
            state[1] = state[2] * kMultipliers[1];
            state[2] = high0 ^ state[3] ^ (key[1] + round * CONST_KEY_ADD_1);
            state[3] = std::move(low0);
        }
        for (uint32_t part = 0, offset = 4 * first; part < 4 && offset < count; ++part, offset += UInts::kCount) {
            const Shuffle outer = part < 2 ? Shuffle::ZipLow : Shuffle::ZipHigh;
            const UInts bits =
                shuffle_lanes(part % 2 == 0 ? Shuffle::ZipLow : Shuffle::ZipHigh,
                              shuffle_lanes(outer, state[0], state[2]), shuffle_lanes(outer, state[1], state[3]));
            if constexpr (kIsFloat<T>)
                store_lanes(dst, offset, ((bits & 0x7fffff) | 0x3f800000).as<float>() - 1, count - offset);
            else store_lanes(dst, offset, bits.as<T>(), count - offset);
        }
    });
}

template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count) {
    PhiloxRandom<Rounds>(dst, key, counter, PhiloxRandomParams{count, 1, count});
}

}  // namespace AscendC
