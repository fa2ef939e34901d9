// Atomic updates, by scalar code and by SIMT threads.
#pragma once

#include "basic_api/supported_forms.h"
#include "intrinsics/simt.h"

#define DAVSIM_CHECK_ATOMIC(name)                           \
    DAVSIM_CHECK(C, name, element, davsim::AtomicValue<T>); \
    davsim::forms::check_memory_space_##name(address)

// Each operation has a C name, and a name in the namespace Simt.
#define DAVSIM_ATOMIC(name, Name)                                                 \
    template <typename T>                                                         \
    davsim::AtomicValue<T> asc_##name(T* address, davsim::AtomicValue<T> value) { \
        DAVSIM_CHECK_ATOMIC(asc_##name);                                          \
        return davsim::name(address, value);                                      \
    }                                                                             \
    namespace AscendC::Simt {                                                     \
    template <typename T>                                                         \
    davsim::AtomicValue<T> Name(T* address, davsim::AtomicValue<T> value) {       \
        return ::asc_##name(address, value);                                      \
    }                                                                             \
    }
// clang-format off
DAVSIM_ATOMIC(atomic_add, AtomicAdd)
DAVSIM_ATOMIC(atomic_sub, AtomicSub)
DAVSIM_ATOMIC(atomic_max, AtomicMax)
DAVSIM_ATOMIC(atomic_min, AtomicMin)
DAVSIM_ATOMIC(atomic_exch, AtomicExch)
DAVSIM_ATOMIC(atomic_and, AtomicAnd)
DAVSIM_ATOMIC(atomic_or, AtomicOr)
DAVSIM_ATOMIC(atomic_xor, AtomicXor)
DAVSIM_ATOMIC(atomic_inc, AtomicInc)
DAVSIM_ATOMIC(atomic_dec, AtomicDec)
// clang-format on
#undef DAVSIM_ATOMIC

template <typename T>
davsim::AtomicValue<T> asc_atomic_cas(T* address, davsim::AtomicValue<T> compare, davsim::AtomicValue<T> value) {
    DAVSIM_CHECK_ATOMIC(asc_atomic_cas);
    return davsim::compare_and_swap(address, compare, value);
}
#undef DAVSIM_CHECK_ATOMIC

namespace AscendC {

namespace Simt {

template <typename T>
davsim::AtomicValue<T> AtomicCas(T* address, davsim::AtomicValue<T> compare, davsim::AtomicValue<T> value) {
    return asc_atomic_cas(address, compare, value);
}

}  // namespace Simt

// The scalar unit's atomics support fewer types. Their `volatile` makes overload resolution prefer those of Simt
// where both namespaces are visible.
#define DAVSIM_ATOMIC(Name)                                     \
    template <typename T>                                       \
    T Name(volatile T* address, davsim::AtomicValue<T> value) { \
        DAVSIM_CHECK(Tensor, Name, element, T);                 \
        return Simt::Name(const_cast<T*>(address), value);      \
    }
// clang-format off
DAVSIM_ATOMIC(AtomicAdd)
DAVSIM_ATOMIC(AtomicMax)
DAVSIM_ATOMIC(AtomicMin)
DAVSIM_ATOMIC(AtomicExch)
// clang-format on
#undef DAVSIM_ATOMIC

template <typename T>
T AtomicCas(volatile T* address, davsim::AtomicValue<T> compare, davsim::AtomicValue<T> value) {
    DAVSIM_CHECK(Tensor, AtomicCas, element, T);
    return Simt::AtomicCas(const_cast<T*>(address), compare, value);
}

}  // namespace AscendC
