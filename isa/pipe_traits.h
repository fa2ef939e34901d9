// The tables of pipes, memories and kinds of core. Code asks them for properties, and does not list their rows by name.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "davsim/abi.h"

namespace davsim {

struct PipeTraits {
    /// Selects the platform's queue depth.
    enum class Queue : uint8_t { Vector, Dma };
    /// Selects the platform's DMA startup cycles and bandwidth.
    enum class GmPort : uint8_t { None, Load, Store };

    std::string_view name;
    /// Whether the pipe may complete its copies in any order. Every pipe starts its instructions in order.
    bool completes_out_of_order;
    Queue queue;
    GmPort gm_port;
};

/// Indexed by Pipe.
inline constexpr auto kPipeTraits = std::to_array<PipeTraits>({
    {"S", false, PipeTraits::Queue::Vector, PipeTraits::GmPort::None},
    {"V", false, PipeTraits::Queue::Vector, PipeTraits::GmPort::None},
    {"MTE2", true, PipeTraits::Queue::Dma, PipeTraits::GmPort::Load},
    {"MTE3", true, PipeTraits::Queue::Dma, PipeTraits::GmPort::Store},
});
static_assert(kPipeTraits.size() == kPipeCount);

inline constexpr auto kPipes = [] {
    std::array<Pipe, kPipeCount> pipes{};
    for (size_t i = 0; i < kPipeCount; ++i) pipes[i] = static_cast<Pipe>(i);
    return pipes;
}();
inline constexpr auto kPipeNames = [] {
    std::array<std::string_view, kPipeCount> names{};
    for (size_t i = 0; i < kPipeCount; ++i) names[i] = kPipeTraits[i].name;
    return names;
}();

constexpr const PipeTraits& get_traits(Pipe pipe) { return kPipeTraits[static_cast<size_t>(pipe)]; }
constexpr std::string_view get_name(Pipe pipe) { return get_traits(pipe).name; }
constexpr bool completes_out_of_order(Pipe pipe) { return get_traits(pipe).completes_out_of_order; }
/// Whether `pipe` copies from or to GM.
constexpr bool is_dma(Pipe pipe) { return get_traits(pipe).gm_port != PipeTraits::GmPort::None; }
constexpr bool is_load_pipe(Pipe pipe) { return get_traits(pipe).gm_port == PipeTraits::GmPort::Load; }

/// An array that is indexed by Pipe. A `Size` above the pipe count pads it.
template <typename T, size_t Size = kPipeCount>
struct PerPipe : std::array<T, Size> {
    T& operator[](Pipe pipe) { return this->data()[static_cast<size_t>(pipe)]; }
    const T& operator[](Pipe pipe) const { return this->data()[static_cast<size_t>(pipe)]; }
};

enum class MemorySpace : uint8_t { UB, GM };
/// Indexed by MemorySpace.
inline constexpr auto kMemoryNames = std::to_array<std::string_view>({"UB", "GM"});
constexpr std::string_view get_name(MemorySpace space) { return kMemoryNames[static_cast<size_t>(space)]; }

/// The memories that a copy reads and writes.
struct CopyRoute {
    MemorySpace source;
    MemorySpace destination;
};

enum class CoreKind : uint8_t { Vector };

struct CoreKindTraits {
    /// The name in reports.
    std::string_view name;
    /// S comes first.
    std::span<const Pipe> pipes;
    /// The memories that a copy on each pipe connects. Indexed by Pipe.
    std::array<CopyRoute, kPipeCount> copy_routes;
};

inline constexpr std::array kVectorCorePipes = {Pipe::S, Pipe::V, Pipe::MTE2, Pipe::MTE3};

/// Indexed by CoreKind.
inline constexpr auto kCoreKindTraits = std::to_array<CoreKindTraits>({
    {"aiv",
     kVectorCorePipes,
     {{{MemorySpace::UB, MemorySpace::UB},
       {MemorySpace::UB, MemorySpace::UB},
       {MemorySpace::GM, MemorySpace::UB},
       {MemorySpace::UB, MemorySpace::GM}}}},
});

constexpr const CoreKindTraits& get_traits(CoreKind kind) { return kCoreKindTraits[static_cast<size_t>(kind)]; }
constexpr std::string_view get_name(CoreKind kind) { return get_traits(kind).name; }
constexpr std::span<const Pipe> get_pipes(CoreKind kind) { return get_traits(kind).pipes; }
constexpr CopyRoute get_copy_route(CoreKind kind, Pipe pipe) {
    return get_traits(kind).copy_routes[static_cast<size_t>(pipe)];
}

}  // namespace davsim
