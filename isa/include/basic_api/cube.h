// The cube core's API. A kernel that uses it compiles, but executing a call aborts as unsupported.
#pragma once

#include "basic_api/tensor.h"
#include "intrinsics/cube.h"

/// Declares an unsupported function that accepts any arguments, and up to three type template arguments before the
/// non-type ones.
#define DAVSIM_NOT_MODELLED_AS(name, what, ...)       \
    template <__VA_ARGS__ typename... Arguments>      \
    static ::davsim::NoResult name(Arguments&&...) {  \
        davsim_abort_unsupported(#name ", of " what); \
    }
#define DAVSIM_NOT_MODELLED(name, what)                           \
    DAVSIM_NOT_MODELLED_AS(name, what, typename... Types, )       \
    DAVSIM_NOT_MODELLED_AS(name, what, auto, auto..., )           \
    DAVSIM_NOT_MODELLED_AS(name, what, typename, auto, auto..., ) \
    DAVSIM_NOT_MODELLED_AS(name, what, typename, typename, const ::AscendC::FixpipeConfig&, )

namespace davsim {

/// The return type of a call that never returns. It converts to any type.
struct NoResult {
    template <typename T>
    operator T() const {
        __builtin_unreachable();
    }
};

struct AnyArgument {
    template <typename... Values>
    AnyArgument(const Values&... /*values*/) {}
};

}  // namespace davsim

namespace AscendC {

constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
#if __NPU_ARCH__ == 3510
constexpr uint32_t TOTAL_L0C_SIZE = 256 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
#endif

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_AWAY, NEAREST_EVEN, NEAREST_ZERO = NEAREST_AWAY };
enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

// These structs are never read, so their constructors accept any arguments and every field is int64_t.
#define DAVSIM_PARAMETERS(Name, ...)  \
    struct Name {                     \
        template <typename... Values> \
        Name(Values...) {}            \
        int64_t __VA_ARGS__;          \
    }
DAVSIM_PARAMETERS(MmadParams, m, n, k, isBias, unitFlag, kDirectionAlign, cmatrixSource, cmatrixInitVal, disableGemv);
DAVSIM_PARAMETERS(LoadData2DParams, startIndex, repeatTimes, srcStride, sid, dstGap, ifTranspose, addrMode);
DAVSIM_PARAMETERS(LoadData2DParamsV2, mStartPosition, kStartPosition, mStep, kStep, srcStride, dstStride, ifTranspose,
                  sid);
DAVSIM_PARAMETERS(LoadData2dTransposeParams, startIndex, repeatTimes, srcStride, dstGap, dstFracGap, addrMode);
DAVSIM_PARAMETERS(LoadData2dTransposeParamsV2, startIndex, repeatTimes, srcStride, dstGap, dstFracGap, srcFracGap,
                  addrMode);
DAVSIM_PARAMETERS(LoadData2DMxParams, xStartPosition, yStartPosition, xStep, yStep, srcStride, dstStride);
DAVSIM_PARAMETERS(FixpipeParamsV220, nSize, mSize, srcStride, dstStride, quantPre, deqScalar, ndNum, srcNdStride,
                  dstNdStride, reluEn, unitFlag, isChannelSplit, dualDstCtl, subBlockId);
DAVSIM_PARAMETERS(DataCopyCO12DstParams, sid, nSize, mSize, dstStride, srcStride, unitFlag, clipReluPre, eltWiseOp,
                  quantPre, reluPre, channelSplit, nz2ndEn, nz2dnEn, dualDstCtl, subBlockId);
template <typename T>
DAVSIM_PARAMETERS(LoadData3DParamsV2, padList[4], l1H, l1W, channelSize, kExtension, mExtension, kStartPt, mStartPt,
                  strideW, strideH, filterW, filterH, dilationFilterW, dilationFilterH, enTranspose, enSmallK, padValue,
                  filterSizeW, filterSizeH, fMatrixCtrl);
template <typename T>
DAVSIM_PARAMETERS(InitConstValueParams, repeatTimes, blockNum, dstGap, initValue);
#undef DAVSIM_PARAMETERS
using LoadData2dParams = LoadData2DParams;

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsV220 {
    using FixpipeParamsV220::FixpipeParamsV220;
    struct {
        int64_t ndNum, srcNdStride, dstNdStride, dnNum, srcNzMatrixStride, dstDnMatrixStride, srcNzC0Stride;
    } params;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsArch3510 = FixpipeParamsC310<format>;

// `Params` is deduced so that this overload matches neither a braced list nor another parameter type.
template <typename Destination, typename T, typename Params>
std::enable_if_t<std::is_same_v<Params, DataCopyCO12DstParams>> DataCopy(const Destination& /*dst*/,
                                                                         const LocalTensor<T>& /*src*/,
                                                                         const Params& /*params*/) {
    davsim_abort_unsupported("DataCopy from L0C, of the cube core");
}

// The second overload accepts braced arguments, whose type cannot be deduced.
#define DAVSIM_CUBE(name)                                                                                           \
    DAVSIM_NOT_MODELLED(name, "the cube core")                                                                      \
    template <typename... Types>                                                                                    \
    void name(::davsim::AnyArgument, ::davsim::AnyArgument, ::davsim::AnyArgument = {}, ::davsim::AnyArgument = {}, \
              ::davsim::AnyArgument = {}) {                                                                         \
        davsim_abort_unsupported(#name ", of the cube core");                                                       \
    }
// clang-format off
DAVSIM_CUBE(Mmad) DAVSIM_CUBE(MmadMx) DAVSIM_CUBE(MmadWithSparse) DAVSIM_CUBE(Fixpipe) DAVSIM_CUBE(InitConstValue)
DAVSIM_CUBE(LoadData) DAVSIM_CUBE(LoadDataWithTranspose) DAVSIM_CUBE(LoadDataWithSparse) DAVSIM_CUBE(SetFmatrix)
DAVSIM_CUBE(SetHF32Mode) DAVSIM_CUBE(SetHF32TransMode) DAVSIM_CUBE(SetMMLayoutTransform) DAVSIM_CUBE(SetMMRowMajor)
DAVSIM_CUBE(SetMMColumnMajor) DAVSIM_CUBE(SetFixPipeConfig) DAVSIM_CUBE(SetFixpipeNz2ndFlag)
DAVSIM_CUBE(SetFixpipePreQuantFlag) DAVSIM_CUBE(SetLoadDataBoundary) DAVSIM_CUBE(SetLoadDataPaddingValue)
// clang-format on
#undef DAVSIM_CUBE

}  // namespace AscendC
