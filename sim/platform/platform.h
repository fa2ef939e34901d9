// The parameters of a chip, as read from its platform file.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "isa/opcodes.h"
#include "isa/pipe_traits.h"

namespace davsim::platform {

/// One entry of a platform file, formatted for display.
struct PlatformParameter {
    std::string key;
    std::string value;
    std::string provenance;  ///< The value's source, or "assumed: " followed by the reason.
};

struct Platform {
    struct Identity {
        std::string short_name;
        std::string build_name;
        uint32_t npu_arch = 0;
        std::vector<std::string> macros;  ///< In the syntax of the -D option.
        std::vector<std::string> operator_directories;
    };
    struct Dma {
        double startup_cycles = 0;
        double bytes_per_cycle = 0;
    };
    /// An instruction occupies one of `unit_count` units for `issue_cycles`, and its result is available after
    /// `latency_cycles`.
    struct UnitCost {
        double issue_cycles = 0;
        double latency_cycles = 0;
        uint32_t unit_count = 0;
    };
    struct Timing {
        bool calibrated = false;
        double launch_us = 0;
        double launch_us_per_block = 0;
        double scalar_cycles_per_operation = 0;
        double issue_cycles = 0;
        double signal_cycles = 0;
        double cross_core_cycles = 0;
        double vf_overhead_cycles = 0;
        double burst_cycles = 0;
        Dma load;
        Dma store;
        double copy_cycles = 0;
        double l2_usable_fraction = 0;
        double write_back_cost = 0;
        double loaded_latency_cycles = 0;
        double scalar_access_cycles = 0;
        double scalar_miss_cycles = 0;
        uint32_t scalar_cache_bytes = 0;
        double vf_issue_width = 0;
        uint32_t vf_window = 0;
        uint32_t vf_register_count = 0;
        double vf_release_cycles = 0;
        double vf_loop_cycles = 0;
        uint32_t vf_results_per_cycle = 0;
        double unsplit_64_bit_cost = 0;
        uint32_t banks_per_group = 0;
        std::array<UnitCost, kUnitNames.size()> unit_costs{};

        /// `pipe` must be a DMA pipe.
        const Dma& get_dma(Pipe pipe) const { return is_load_pipe(pipe) ? load : store; }
    };
    struct Simt {
        uint32_t max_threads = 0;
        uint32_t default_bound = 0;
        uint32_t min_cache_bytes = 0;
        uint32_t line_bytes = 0;
        double first_start_cycles = 0;  ///< Extra startup cycles of a core's first SIMT function.
        double start_cycles = 0;
        double barrier_cycles = 0;
        double operation_cycles = 0;   ///< The core's issue interval between warp instructions.
        double operation_latency = 0;  ///< The issue interval between instructions of one warp.
        double load_latency = 0;       ///< The latency of a load from GM.
        double request_cycles = 0;     ///< Cycles per GM load or store of a warp.
        double hit_cycles = 0;         ///< Additional cycles per cache line that hits.
        double miss_cycles = 0;
        double bank_cycles = 0;          ///< Cycles per word that one UB subbank serves.
        double ub_atomic_cycles = 0;     ///< Cycles per lane on the busiest subbank.
        double gm_atomic_cycles = 0;     ///< Cycles for which one lane's atomic update occupies an L2 sector.
        double gm_reduction_cycles = 0;  ///< The same for a warp's update of words whose old values are unused.
        double gm_conflict_cycles = 0;   ///< The interval between a core's reductions to one address.
        /// The fraction of those cycles for which the line's other sectors are also occupied.
        double atomic_line_fraction = 0;
    };

    std::string name;
    std::vector<std::string> aliases;
    Identity identity;
    uint32_t vector_core_count = 0;
    uint32_t cube_core_count = 0;
    double clock_mhz = 0;
    uint64_t l2_bytes = 0;
    uint64_t memory_bytes = 0;
    double memory_gb_per_s = 0;
    double l2_gb_per_s = 0;
    uint32_t ub_bytes = 0;  ///< The UB capacity that a kernel may allocate.
    uint32_t ub_physical_bytes = 0;
    uint32_t vector_queue_depth = 0;
    uint32_t dma_queue_depth = 0;
    std::vector<std::string> extensions;  ///< names of files in basic_api/extensions
    Timing timing;
    Simt simt;

    /// The entries of the vendor's .ini file that no other member holds, by "section.key". Only host code reads them.
    std::map<std::string, std::string> vendor_entries;
    /// The sections of which `vendor_entries` holds only some entries.
    std::set<std::string> partial_vendor_sections;

    std::vector<PlatformParameter> parameters;

    uint32_t get_queue_depth(Pipe pipe) const {
        return get_traits(pipe).queue == PipeTraits::Queue::Dma ? dma_queue_depth : vector_queue_depth;
    }
};

/// Values by section and key.
using VendorSections = std::map<std::string, std::map<std::string, std::string>>;
/// Returns the contents of the vendor's .ini file for `platform`, with any changes to its members.
VendorSections get_vendor_sections(const Platform& platform);

/// Returns whether `name`, a value of --soc, is the path of a .json or .ini file and not the name of a shipped SoC.
bool is_platform_path(const std::string& name);
/// `name` is any case-insensitive name or alias of a shipped SoC, or the path of a platform file or of the vendor's
/// .ini file.
Platform load_platform(const std::string& name);
/// Returns all shipped platforms, starting with the three that have short names.
std::vector<Platform> load_shipped_platforms();

}  // namespace davsim::platform
