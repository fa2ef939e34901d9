// Template tiling keys. Host code packs the fields here; for the kernel, davsim reads the declaration from the
// preprocessed source, unpacks the key and instantiates the entry.
#pragma once

#include <cstdint>

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11
#define ASCENDC_TPL_MAX 12

constexpr uint64_t INVALID_TILING_KEY = ~0ULL;

#if !defined(__NPU_ARCH__)

#include <vector>

#include "host_api/type_lists.h"

#define DAVSIM_ENUMERATOR(name, number, ...) C_##name = number,
enum C_DataType { DAVSIM_DATA_TYPES(DAVSIM_ENUMERATOR) };
#undef DAVSIM_ENUMERATOR
#define DAVSIM_ENUMERATOR(name, number) C_##name = number,
enum C_Format { DAVSIM_FORMATS(DAVSIM_ENUMERATOR) };
#undef DAVSIM_ENUMERATOR

namespace davsim {

struct KeyField {
    const char* name;
    uint32_t bit_count;
    /// The declaration list of an unsigned field, for which the key stores an index. Empty if the key stores the value
    /// itself.
    std::vector<uint64_t> declared_values;
};

/// The first field occupies the lowest bits. Logs an error and returns INVALID_TILING_KEY if a value is not declared.
uint64_t pack_tiling_key(const std::vector<KeyField>& fields, const std::vector<uint64_t>& values);

}  // namespace davsim

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
    ::davsim::KeyField {                       \
        #name, bits, { __VA_ARGS__ }           \
    }
#define ASCENDC_TPL_BOOL_DECL(name, ...) \
    ::davsim::KeyField {                 \
        #name, 1, {}                     \
    }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) \
    ::davsim::KeyField {                  \
        #name, 8, {}                      \
    }
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) \
    ::davsim::KeyField {                     \
        #name, 8, {}                         \
    }
#define ASCENDC_TPL_FORMAT_DECL(name, ...) \
    ::davsim::KeyField {                   \
        #name, 8, {}                       \
    }
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) \
    ::davsim::KeyField {                        \
        #name, 8, {}                            \
    }
#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    static const std::vector<::davsim::KeyField> davsim_key_fields { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) ::davsim::pack_tiling_key(davsim_key_fields, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#elif !defined(DAVSIM_SURVEY)

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#endif
