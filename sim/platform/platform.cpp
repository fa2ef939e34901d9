#include "sim/platform/platform.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/platform/definition.h"
#include "sim/support/errors.h"

namespace davsim::platform {
namespace {

constexpr int kMaxInheritanceDepth = 16;

/// Defines the file format: calls `visit` with each key, its destination member and, for integers, the valid range.
template <typename Visit>
void for_each_parameter(Platform& platform, Visit visit) {
    visit("identity.short_name", platform.identity.short_name);
    visit("identity.build_name", platform.identity.build_name);
    visit("identity.npu_arch", platform.identity.npu_arch, 1, 99999);
    visit("identity.macros", platform.identity.macros);
    visit("identity.operator_folders", platform.identity.operator_directories);
    visit("chip.vector_cores", platform.vector_core_count, 1, 1024);
    visit("chip.cube_cores", platform.cube_core_count, 0, 1024);
    visit("chip.clock_mhz", platform.clock_mhz);
    visit("chip.l2_bytes", platform.l2_bytes, 0, 1LL << 40);
    visit("chip.memory_bytes", platform.memory_bytes, 1, 1LL << 42);
    visit("chip.memory_gb_per_s", platform.memory_gb_per_s);
    visit("chip.l2_gb_per_s", platform.l2_gb_per_s);
    visit("core.ub_bytes", platform.ub_bytes, 1024, 1 << 24);
    visit("core.ub_physical_bytes", platform.ub_physical_bytes, 1024, 1 << 24);
    visit("core.vector_queue_depth", platform.vector_queue_depth, 1, 1024);
    visit("core.dma_queue_depth", platform.dma_queue_depth, 1, 1024);
    visit("core.extensions", platform.extensions);
    Platform::Timing& timing = platform.timing;
    visit("simt.max_threads", platform.simt.max_threads, 1, 65535);
    visit("simt.default_bound", platform.simt.default_bound, 1, 65535);
    visit("simt.least_cache_bytes", platform.simt.min_cache_bytes, 0, 1 << 24);
    visit("simt.line_bytes", platform.simt.line_bytes, 1, 4096);
    visit("simt.first_start_cycles", platform.simt.first_start_cycles);
    visit("simt.start_cycles", platform.simt.start_cycles);
    visit("simt.barrier_cycles", platform.simt.barrier_cycles);
    visit("simt.operation_cycles", platform.simt.operation_cycles);
    visit("simt.operation_latency", platform.simt.operation_latency);
    visit("simt.load_latency", platform.simt.load_latency);
    visit("simt.request_cycles", platform.simt.request_cycles);
    visit("simt.hit_cycles", platform.simt.hit_cycles);
    visit("simt.miss_cycles", platform.simt.miss_cycles);
    visit("simt.bank_cycles", platform.simt.bank_cycles);
    visit("simt.ub_atomic_cycles", platform.simt.ub_atomic_cycles);
    visit("simt.gm_atomic_cycles", platform.simt.gm_atomic_cycles);
    visit("simt.gm_reduction_cycles", platform.simt.gm_reduction_cycles);
    visit("simt.gm_conflict_cycles", platform.simt.gm_conflict_cycles);
    visit("simt.atomic_line_share", platform.simt.atomic_line_fraction);
    visit("timing.calibrated", timing.calibrated);
    visit("timing.launch_us", timing.launch_us);
    visit("timing.launch_us_per_block", timing.launch_us_per_block);
    visit("timing.scalar_cycles_per_operation", timing.scalar_cycles_per_operation);
    visit("timing.issue_cycles", timing.issue_cycles);
    visit("timing.signal_cycles", timing.signal_cycles);
    visit("timing.cross_core_cycles", timing.cross_core_cycles);
    visit("timing.vf_overhead_cycles", timing.vf_overhead_cycles);
    visit("timing.burst_cycles", timing.burst_cycles);
    visit("timing.copy_cycles", timing.copy_cycles);
    visit("timing.l2_usable_share", timing.l2_usable_fraction);
    visit("timing.write_back_cost", timing.write_back_cost);
    visit("timing.loaded_latency_cycles", timing.loaded_latency_cycles);
    visit("timing.scalar_access_cycles", timing.scalar_access_cycles);
    visit("timing.scalar_miss_cycles", timing.scalar_miss_cycles);
    visit("timing.scalar_cache_bytes", timing.scalar_cache_bytes, 64, 1 << 24);
    visit("timing.vf_issue_width", timing.vf_issue_width);
    visit("timing.vf_window", timing.vf_window, 1, 4096);
    visit("timing.vf_registers", timing.vf_register_count, 1, 4096);
    visit("timing.vf_release_cycles", timing.vf_release_cycles);
    visit("timing.vf_loop_cycles", timing.vf_loop_cycles);
    visit("timing.vf_results_per_cycle", timing.vf_results_per_cycle, 1, 8);
    visit("timing.unsplit_64_bit_cost", timing.unsplit_64_bit_cost);
    visit("timing.banks_per_group", timing.banks_per_group, 1, 4);
    visit("timing.load_startup_cycles", timing.load.startup_cycles);
    visit("timing.load_bytes_per_cycle", timing.load.bytes_per_cycle);
    visit("timing.store_startup_cycles", timing.store.startup_cycles);
    visit("timing.store_bytes_per_cycle", timing.store.bytes_per_cycle);
    for (size_t i = 0; i < kUnitNames.size(); ++i)
        visit(fmt::format("vector_cycles.{}", kUnitNames[i]), timing.unit_costs[i]);
}

void read_parameter(const support::JsonValue& value, std::string& text) { text = value.get_string(); }
void read_parameter(const support::JsonValue& value, bool& flag) { flag = value.get_bool(); }

void read_parameter(const support::JsonValue& value, double& number) {
    number = value.get_number();
    if (number <= 0) value.throw_error("must be above 0");
}

void read_parameter(const support::JsonValue& value, std::vector<std::string>& texts) {
    for (const support::JsonValue& element : value.get_elements()) texts.push_back(element.get_string());
}

void read_parameter(const support::JsonValue& value, Platform::UnitCost& cost) {
    const std::vector<support::JsonValue> parts = value.get_elements();
    if (parts.size() != 3) value.throw_error("must be [issue cycles, latency, units]");
    cost = {static_cast<double>(parts[0].get_integer(1, 10000)), static_cast<double>(parts[1].get_integer(0, 10000)),
            static_cast<uint32_t>(parts[2].get_integer(1, 8))};
}

template <typename Integer>
void read_parameter(const support::JsonValue& value, Integer& number, int64_t min_value, int64_t max_value) {
    number = static_cast<Integer>(value.get_integer(min_value, max_value));
}

/// Returns the platform file of each architecture. The files are parsed once, because every lookup reads them.
const std::vector<support::JsonValue>& get_shipped_files() {
    static const std::vector<support::JsonValue> files = [] {
        std::vector<support::JsonValue> result;
        for (const auto& entry : fs::directory_iterator(support::get_resource_directory() / "platforms")) {
            if (entry.path().extension() == ".json") result.push_back(support::JsonValue::load_file(entry.path()));
        }
        std::ranges::sort(result, {}, &support::JsonValue::get_file);
        return result;
    }();
    return files;
}

std::vector<std::string> read_names(const support::JsonValue& file) {
    std::vector<std::string> names = {file.at("name").get_string()};
    if (const auto aliases = file.find("aliases")) read_parameter(*aliases, names);
    return names;
}

bool matches_soc_name(const std::string& query, const std::string& name) {
    return strcasecmp(name.c_str(), query.c_str()) == 0 || strcasecmp(name.c_str(), ("ascend" + query).c_str()) == 0;
}

std::optional<support::JsonValue> find_shipped_file(const std::string& query) {
    for (const support::JsonValue& file : get_shipped_files()) {
        if (std::ranges::any_of(read_names(file), [&](const auto& name) { return matches_soc_name(query, name); }))
            return file;
    }
    return std::nullopt;
}

/// Returns the provenance given by the `source` or `assumed` member of `object`.
std::optional<std::string> read_provenance(const support::JsonValue& object) {
    if (const auto source = object.find("source")) return source->get_string();
    if (const auto reason = object.find("assumed")) return "assumed: " + reason->get_string();
    return std::nullopt;
}

/// `parameter` is a plain value, which gets `default_provenance`, or an object with a value and its provenance.
void add_parameter(const std::string& key, const support::JsonValue& parameter, const std::string& default_provenance,
                   PlatformDefinition& definition) {
    ParameterDefinition result{parameter, default_provenance, definition.names[0]};
    if (parameter.is_object()) {
        parameter.reject_unknown_keys({"value", "source", "assumed"});
        const auto provenance = read_provenance(parameter);
        if (!provenance) parameter.throw_error("needs the key 'source' or 'assumed'");
        result = {parameter.at("value"), *provenance, result.defining_platform};
    }
    definition.parameters.insert_or_assign(key, std::move(result));
}

constexpr const char* kDefaultProvenance = "assumed: no source given";

/// `vendor` holds sections of the vendor's .ini file, and optionally one provenance for all of their entries. A null
/// value removes an inherited entry.
void add_vendor_parameters(const support::JsonValue& vendor, PlatformDefinition& definition) {
    const std::string provenance = read_provenance(vendor).value_or(kDefaultProvenance);
    for (const auto& [section, entries] : vendor.get_members()) {
        if (section == "source" || section == "assumed") continue;
        for (const auto& [key, value] : entries.get_members()) {
            const std::string entry = fmt::format("{}.{}", section, key);
            if (const std::string_view parameter = find_parameter_for_entry(entry); !parameter.empty())
                value.throw_error(fmt::format("is derived from '{}'; set that key instead", parameter));
            if (value.get_json().is_null()) definition.parameters.erase(std::string(kVendorPrefix) + entry);
            else add_parameter(std::string(kVendorPrefix) + entry, value, provenance, definition);
        }
    }
}

/// Marks the parameters that are inherited from another architecture as assumptions.
void mark_parameters_assumed(PlatformDefinition& definition) {
    for (auto& [key, parameter] : definition.parameters)
        parameter.provenance = "assumed: as on " + parameter.defining_platform;
}

PlatformDefinition load_definition(const std::string& name, const fs::path& directory, int depth);

PlatformDefinition read_json_definition(const support::JsonValue& file, int depth) {
    file.check_version();
    file.reject_unknown_keys({"version", "name", "aliases", "inherits", "identity", "chip", "core", "simt", "timing",
                              "vector_cycles", "vendor"});
    PlatformDefinition definition;
    if (const auto parent = file.find("inherits")) {
        if (depth == kMaxInheritanceDepth) parent->throw_error("the files have an inheritance cycle");
        definition = load_definition(parent->get_string(), file.get_file().parent_path(), depth + 1);
    } else if (!file.find("vendor")) {
        // A self-contained file may omit the vendor's entries, which host code still queries.
        definition = load_definition("950", {}, depth + 1);
        std::erase_if(definition.parameters,
                      [](const auto& parameter) { return !parameter.first.starts_with(kVendorPrefix); });
    }
    if (const auto identity = file.find("identity"); identity && identity->find("npu_arch"))
        mark_parameters_assumed(definition);
    definition.file = file.get_file();
    definition.names = read_names(file);
    for (const auto& [section, members] : file.get_members()) {
        if (section == "version" || section == "name" || section == "aliases" || section == "inherits") continue;
        if (section == "vendor") {
            add_vendor_parameters(members, definition);
            continue;
        }
        for (const auto& [key, value] : members.get_members())
            add_parameter(fmt::format("{}.{}", section, key), value, kDefaultProvenance, definition);
    }
    return definition;
}

PlatformDefinition read_vendor_definition(const VendorFile& file) {
    const uint32_t architecture = get_architecture(file);
    const auto base = find_shipped_file(fmt::format("dav-{}", architecture));
    if (!base)
        throw support::BadInput(
            fmt::format("{}: 'version.NpuArch': unknown architecture {}; `davsim socs` lists the modeled ones",
                        file.path.string(), architecture));
    PlatformDefinition definition = read_json_definition(*base, 0);
    apply_vendor_file(file, definition);
    return definition;
}

/// A relative path in `name` starts from `directory`. `depth` counts the files that inherit from this one.
PlatformDefinition load_definition(const std::string& name, const fs::path& directory, int depth) {
    if (support::has_extension(name, ".ini")) return read_vendor_definition(read_vendor_ini(directory / name));
    if (is_platform_path(name)) return read_json_definition(support::JsonValue::load_file(directory / name), depth);
    if (const auto file = find_shipped_file(name)) return read_json_definition(*file, 0);
    const BinTable table;
    const std::vector<std::string> bin_names = table.get_names();
    const auto found = std::ranges::find_if(bin_names, [&](const auto& bin) { return matches_soc_name(name, bin); });
    if (found != bin_names.end()) return read_vendor_definition(table.get_bin(found - bin_names.begin()));
    if (strcasecmp(name.c_str(), "all") == 0) throw support::BadInput("only `davsim test` takes --soc all");
    // No name is suggested, because the closest one may belong to a very different chip.
    throw support::BadInput(fmt::format("unknown SoC '{}'; `davsim socs` lists those that are modelled", name));
}

Platform make_platform(const PlatformDefinition& definition) {
    Platform platform;
    platform.name = definition.names.front();
    platform.aliases.assign(definition.names.begin() + 1, definition.names.end());
    platform.partial_vendor_sections = definition.partial_sections;

    std::vector<std::string> keys;
    for_each_parameter(platform, [&](const std::string& key, auto&&... /*target*/) { keys.push_back(key); });
    for (const auto& [key, parameter] : definition.parameters) {
        if (!key.starts_with(kVendorPrefix) && !std::ranges::contains(keys, key))
            parameter.value.throw_error("unknown key" + support::format_suggestion(key, {keys.begin(), keys.end()}));
    }
    for_each_parameter(platform, [&](const std::string& key, auto& target, auto... range) {
        const auto found = definition.parameters.find(key);
        if (found == definition.parameters.end())
            throw support::BadInput(
                fmt::format(R"({}: the key '{}' is missing; give it, or inherit it with "inherits": "950")",
                            definition.file.string(), key));
        read_parameter(found->second.value, target, range...);
        platform.parameters.push_back(
            {key, support::format_json(found->second.value.get_json()), found->second.provenance});
    });
    for (const auto& [key, parameter] : definition.parameters) {
        if (!key.starts_with(kVendorPrefix)) continue;
        const std::string text = support::format_json(parameter.value.get_json());
        platform.vendor_entries[key.substr(kVendorPrefix.size())] =
            parameter.value.get_json().is_number() ? text : parameter.value.get_string();
        platform.parameters.push_back({key, text, parameter.provenance});
    }
    if (platform.ub_bytes > platform.ub_physical_bytes)
        definition.parameters.at("core.ub_bytes").value.throw_error("must not exceed core.ub_physical_bytes");
    return platform;
}

}  // namespace

bool is_platform_path(const std::string& name) {
    return support::has_extension(name, ".json") || support::has_extension(name, ".ini") || name.contains('/');
}

Platform load_platform(const std::string& name) { return make_platform(load_definition(name, {}, 0)); }

std::vector<Platform> load_shipped_platforms() {
    std::vector<Platform> platforms;
    for (const support::JsonValue& file : get_shipped_files())
        platforms.push_back(make_platform(read_json_definition(file, 0)));
    const BinTable table;
    for (size_t row_index = 0; row_index < table.get_names().size(); ++row_index)
        platforms.push_back(make_platform(read_vendor_definition(table.get_bin(row_index))));
    return platforms;
}

}  // namespace davsim::platform
