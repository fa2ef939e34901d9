// The mode arguments of register intrinsics. Each is a constant whose type encodes its value. The vendor's library
// casts its own enumerations to these, which fixes the values.
#pragma once

#include <type_traits>

namespace davsim {

template <auto value>
using Tag = std::integral_constant<decltype(value), value>;

}  // namespace davsim

enum class Mode { UNKNOWN_VALUE, MERGING_VALUE, ZEROING_VALUE };
enum class Post { NO_POST_UPDATE_VALUE, POST_UPDATE_VALUE };
enum class Pos { LOWEST, HIGHEST };
enum class HiloPart { Lower, Higher };
enum class StoreMode { NOSTORED, STORED };
enum class Order { INC_ORDER_VALUE, DEC_ORDER_VALUE };
enum class Part { EVEN, ODD };
enum class Part_T { P0, P1, P2, P3 };
enum class RoundingSaturation { RS_DISABLE_VALUE, RS_ENABLE_VALUE };
enum class ROUND { R, A, F, C, Z, O, H };
enum class Bin { N0, N1 };
enum class Pat { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };

// The constants are not const, so that `decltype` gives the type that a template deduces from them. They are empty.
#define DAVSIM_TAG(constant, Type, value) \
    using Type = davsim::Tag<value>;      \
    inline Type constant
DAVSIM_TAG(MODE_UNKNOWN, Mode_Unknown_Type, Mode::UNKNOWN_VALUE);
DAVSIM_TAG(MODE_MERGING, Mode_Merging_Type, Mode::MERGING_VALUE);
DAVSIM_TAG(MODE_ZEROING, Mode_Zeroing_Type, Mode::ZEROING_VALUE);
DAVSIM_TAG(NO_POST_UPDATE, NoPostUpdateType, Post::NO_POST_UPDATE_VALUE);
DAVSIM_TAG(POST_UPDATE, PostUpdateType, Post::POST_UPDATE_VALUE);
DAVSIM_TAG(POS_LOWEST, Lowest_Type, Pos::LOWEST);
DAVSIM_TAG(POS_HIGHEST, Highest_Type, Pos::HIGHEST);
DAVSIM_TAG(LOWER, Lower_Type, HiloPart::Lower);
DAVSIM_TAG(HIGHER, Higher_Type, HiloPart::Higher);
DAVSIM_TAG(MODE_NO_STORED, NoStoredType, StoreMode::NOSTORED);
DAVSIM_TAG(MODE_STORED, StoredType, StoreMode::STORED);
DAVSIM_TAG(INC_ORDER, IncOrderType, Order::INC_ORDER_VALUE);
DAVSIM_TAG(DEC_ORDER, DecOrderType, Order::DEC_ORDER_VALUE);
DAVSIM_TAG(PART_EVEN, PartEvenType, Part::EVEN);
DAVSIM_TAG(PART_ODD, PartOddType, Part::ODD);
DAVSIM_TAG(PART_P0, PartP0Type, Part_T::P0);
DAVSIM_TAG(PART_P1, PartP1Type, Part_T::P1);
DAVSIM_TAG(PART_P2, PartP2Type, Part_T::P2);
DAVSIM_TAG(PART_P3, PartP3Type, Part_T::P3);
DAVSIM_TAG(RS_DISABLE, RSDisableType, RoundingSaturation::RS_DISABLE_VALUE);
DAVSIM_TAG(RS_ENABLE, RSEnableType, RoundingSaturation::RS_ENABLE_VALUE);
DAVSIM_TAG(ROUND_R, RoundRType, ROUND::R);
DAVSIM_TAG(ROUND_A, RoundAType, ROUND::A);
DAVSIM_TAG(ROUND_F, RoundFType, ROUND::F);
DAVSIM_TAG(ROUND_C, RoundCType, ROUND::C);
DAVSIM_TAG(ROUND_Z, RoundZType, ROUND::Z);
DAVSIM_TAG(ROUND_O, RoundOType, ROUND::O);
DAVSIM_TAG(ROUND_H, RoundHType, ROUND::H);
DAVSIM_TAG(Bin_N0, BinN0Type, Bin::N0);
DAVSIM_TAG(Bin_N1, BinN1Type, Bin::N1);
DAVSIM_TAG(PAT_ALL, PatALLType, Pat::ALL);
DAVSIM_TAG(PAT_VL1, PatVL1Type, Pat::VL1);
DAVSIM_TAG(PAT_VL2, PatVL2Type, Pat::VL2);
DAVSIM_TAG(PAT_VL3, PatVL3Type, Pat::VL3);
DAVSIM_TAG(PAT_VL4, PatVL4Type, Pat::VL4);
DAVSIM_TAG(PAT_VL8, PatVL8Type, Pat::VL8);
DAVSIM_TAG(PAT_VL16, PatVL16Type, Pat::VL16);
DAVSIM_TAG(PAT_VL32, PatVL32Type, Pat::VL32);
DAVSIM_TAG(PAT_VL64, PatVL64Type, Pat::VL64);
DAVSIM_TAG(PAT_VL128, PatVL128Type, Pat::VL128);
DAVSIM_TAG(PAT_M3, PatM3Type, Pat::M3);
DAVSIM_TAG(PAT_M4, PatM4Type, Pat::M4);
DAVSIM_TAG(PAT_H, PatHType, Pat::H);
DAVSIM_TAG(PAT_Q, PatQType, Pat::Q);
DAVSIM_TAG(PAT_ALLF, PatALLFType, Pat::ALLF);
#undef DAVSIM_TAG
