// The platform queries that host_api/platform.h declares.
#include <array>
#include <cstdlib>
#include <cstring>
#include <format>
#include <ranges>

#include "host_api/platform.h"
#include "sim/support/errors.h"

namespace {

std::string get_platform_entry(const fe::PlatFormInfos& info, const std::string& section, const std::string& key) {
    std::string value;
    info.GetPlatformRes(section, key, value);
    return value;
}

/// Returns 0 if the entry is absent, as the vendor's queries do.
uint64_t get_platform_integer(const fe::PlatFormInfos& info, const std::string& section, const std::string& key) {
    return std::strtoull(get_platform_entry(info, section, key).c_str(), nullptr, 10);
}

void require_complete_section(const fe::PlatFormInfos& info, const std::string& section, std::string_view query) {
    if (info.partial_sections.contains(section))
        throw davsim::Unsupported(
            std::format("the platform query for {} of [{}] on a shipped SoC; pass the vendor's .ini file with --soc",
                        query, section));
}

void require_selected_soc(const std::string& soc) {
    const fe::PlatFormInfos& info = davsim::get_host_platform();
    if (soc != get_platform_entry(info, "version", "SoC_version") &&
        soc != get_platform_entry(info, "version", "Short_SoC_version"))
        throw davsim::Unsupported(std::format("a platform query for '{}', which is not the selected SoC", soc));
}

fe::PlatFormInfos::DtypeMap parse_intrinsic_table(const fe::PlatFormInfos& info, const std::string& section) {
    fe::PlatFormInfos::Section entries;
    info.GetPlatformRes(section, entries);
    fe::PlatFormInfos::DtypeMap table;
    for (const auto& [intrinsic, types] : entries) {
        for (const auto type : std::views::split(types, ',')) table[intrinsic].emplace_back(std::string_view(type));
    }
    return table;
}

/// Sets `target.key` to the entry of the same name in `section`.
#define DAVSIM_READ_ENTRY(key) target.key = static_cast<decltype(target.key)>(get_platform_integer(info, section, #key))

template <typename Spec>
void read_unified_buffer_spec(const fe::PlatFormInfos& info, const std::string& section, Spec& target) {
    DAVSIM_READ_ENTRY(vec_calc_size);
    DAVSIM_READ_ENTRY(smask_buffer);
    DAVSIM_READ_ENTRY(ub_size);
    DAVSIM_READ_ENTRY(ubblock_size);
    DAVSIM_READ_ENTRY(ubbank_size);
    DAVSIM_READ_ENTRY(ubbank_num);
    DAVSIM_READ_ENTRY(ubburst_in_one_block);
    DAVSIM_READ_ENTRY(ubbank_group_num);
}

void read_section(const fe::PlatFormInfos& info, const std::string& section, fe::SoCInfo& target) {
    DAVSIM_READ_ENTRY(ai_core_cnt);
    DAVSIM_READ_ENTRY(vector_core_cnt);
    DAVSIM_READ_ENTRY(ai_cpu_cnt);
    DAVSIM_READ_ENTRY(l2PageNum);
    DAVSIM_READ_ENTRY(task_num);
    DAVSIM_READ_ENTRY(memory_size);
    DAVSIM_READ_ENTRY(l2_size);
    DAVSIM_READ_ENTRY(memory_type);
    DAVSIM_READ_ENTRY(l2_type);
}

void read_section(const fe::PlatFormInfos& info, const std::string& section, fe::AiCoreSpec& target) {
    read_unified_buffer_spec(info, section, target);
    DAVSIM_READ_ENTRY(cube_freq);
    DAVSIM_READ_ENTRY(cube_m_size);
    DAVSIM_READ_ENTRY(cube_n_size);
    DAVSIM_READ_ENTRY(cube_k_size);
    DAVSIM_READ_ENTRY(l0_a_size);
    DAVSIM_READ_ENTRY(l0_b_size);
    DAVSIM_READ_ENTRY(l0_c_size);
    DAVSIM_READ_ENTRY(l1_size);
    DAVSIM_READ_ENTRY(sparsity);
}

void read_section(const fe::PlatFormInfos& info, const std::string& section, fe::VectorCoreSpec& target) {
    read_unified_buffer_spec(info, section, target);
    DAVSIM_READ_ENTRY(vec_freq);
}

void read_section(const fe::PlatFormInfos& info, const std::string& section, fe::VectorCoreMemoryRates& target) {
    DAVSIM_READ_ENTRY(ddr_rate);
    DAVSIM_READ_ENTRY(ddr_read_rate);
    DAVSIM_READ_ENTRY(ddr_write_rate);
    DAVSIM_READ_ENTRY(l2_rate);
    DAVSIM_READ_ENTRY(l2_read_rate);
    DAVSIM_READ_ENTRY(l2_write_rate);
    DAVSIM_READ_ENTRY(ub_to_l2_rate);
    DAVSIM_READ_ENTRY(ub_to_ddr_rate);
}

void read_section(const fe::PlatFormInfos& info, const std::string& section, fe::AiCoreMemoryRates& target) {
    read_section(info, section, static_cast<fe::VectorCoreMemoryRates&>(target));
    DAVSIM_READ_ENTRY(l1_to_l0_a_rate);
    DAVSIM_READ_ENTRY(l1_to_l0_b_rate);
    DAVSIM_READ_ENTRY(l1_to_ub_rate);
    DAVSIM_READ_ENTRY(l0_c_to_ub_rate);
    DAVSIM_READ_ENTRY(ub_to_l1_rate);
}

#undef DAVSIM_READ_ENTRY

}  // namespace

namespace fe {

bool PlatFormInfos::Init() {
    sections.clear();
    partial_sections.clear();
    return true;
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
    if (const auto entries = sections.find(section); entries != sections.end() && entries->second.contains(key)) {
        value = entries->second.at(key);
        return true;
    }
    require_complete_section(*this, section, key);
    return false;
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, Section& entries) const {
    require_complete_section(*this, section, "all entries");
    if (!sections.contains(section)) return false;
    entries = sections.at(section);
    return true;
}

bool PlatFormInfos::GetPlatformResWithLock(std::map<std::string, Section>& all_sections) const {
    for (const std::string& section : partial_sections) require_complete_section(*this, section, "all entries");
    all_sections = sections;
    return !sections.empty();
}

void PlatFormInfos::SetPlatformRes(const std::string& section, const Section& entries) {
    sections[section] = entries;
    partial_sections.erase(section);
}

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& core_type) const {
    const bool is_vector = core_type == "VectorCore" || core_type == "AIV";
    return get_platform_integer(*this, "SoCInfo", is_vector ? "vector_core_cnt" : "ai_core_cnt");
}

void PlatFormInfos::SetCoreNumByCoreType(const std::string& core_type) {
    core_count = GetCoreNumByType(core_type == "MIX_AIV" || core_type == "MIX_VECTOR_CORE" ? "AIV" : core_type);
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& type, uint64_t& size) const {
    // In the order of LocalMemType.
    constexpr std::array<std::pair<const char*, const char*>, 7> kSizeEntries = {{{"AICoreSpec", "l0_a_size"},
                                                                                  {"AICoreSpec", "l0_b_size"},
                                                                                  {"AICoreSpec", "l0_c_size"},
                                                                                  {"AICoreSpec", "l1_size"},
                                                                                  {"SoCInfo", "l2_size"},
                                                                                  {"AICoreSpec", "ub_size"},
                                                                                  {"SoCInfo", "memory_size"}}};
    const auto index = static_cast<size_t>(type);
    size = index < kSizeEntries.size()
               ? get_platform_integer(*this, kSizeEntries[index].first, kSizeEntries[index].second)
               : 0;
}

void PlatFormInfos::GetLocalMemBw(const LocalMemType& type, uint64_t& bytes_per_cycle) const {
    bytes_per_cycle = 0;
    if (type == LocalMemType::L2) bytes_per_cycle = get_platform_integer(*this, "AICoreMemoryRates", "l2_rate");
    if (type == LocalMemType::HBM) bytes_per_cycle = get_platform_integer(*this, "AICoreMemoryRates", "ddr_rate");
}

PlatFormInfos::DtypeMap PlatFormInfos::GetAICoreIntrinsicDtype() const {
    return parse_intrinsic_table(*this, "AICoreintrinsicDtypeMap");
}

PlatFormInfos::DtypeMap PlatFormInfos::GetVectorCoreIntrinsicDtype() const {
    return parse_intrinsic_table(*this, "VectorCoreintrinsicDtypeMap");
}

PlatformInfoManager& PlatformInfoManager::Instance() {
    static PlatformInfoManager manager;
    return manager;
}

uint32_t PlatformInfoManager::InitializePlatformInfo(const std::string& soc) {
    require_selected_soc(soc);
    return 0;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& options) const {
    const PlatFormInfos& source = davsim::get_host_platform();
    const auto get_version = [&](const char* key) { return get_platform_entry(source, "version", key); };
    const auto get_type_code = [&](const char* key) {
        return get_version(key).empty() ? -1 : static_cast<int32_t>(get_platform_integer(source, "version", key));
    };
    info.str_info = {get_version("AIC_version"), get_version("CCEC_AIC_version"), get_version("CCEC_AIV_version"),
                     get_version("Compiler_aicpu_support_os"), get_version("Short_SoC_version")};
    info.soc_info.arch_type = get_type_code("Arch_type");
    info.soc_info.chip_type = get_type_code("Chip_type");
    read_section(source, "SoCInfo", info.soc_info);
    read_section(source, "AICoreSpec", info.ai_core_spec);
    read_section(source, "AICoreMemoryRates", info.ai_core_memory_rates);
    read_section(source, "VectorCoreSpec", info.vector_core_spec);
    read_section(source, "VectorCoreMemoryRates", info.vector_core_memory_rates);
    options.soc_version = get_version("SoC_version");
    return 0;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatFormInfos& info, OptionalInfos& options) const {
    info = davsim::get_host_platform();
    options.SetSocVersion(get_platform_entry(info, "version", "SoC_version"));
    return 0;
}

uint32_t PlatformInfoManager::GetPlatformInfo(const std::string& soc, PlatformInfo& info, OptionalInfo& options) const {
    require_selected_soc(soc);
    return GetPlatformInfoWithOutSocVersion(info, options);
}

uint32_t PlatformInfoManager::GetPlatformInfos(const std::string& soc, PlatFormInfos& info,
                                               OptionalInfos& options) const {
    require_selected_soc(soc);
    return GetPlatformInfoWithOutSocVersion(info, options);
}

uint32_t PlatformInfoManager::GetPlatformInstanceByDevice(uint32_t /*device*/, PlatFormInfos& info) const {
    info = davsim::get_host_platform();
    return 0;
}

}  // namespace fe

namespace platform_ascendc {

uint32_t PlatformAscendC::GetVecRegLen() const {
    return get_platform_integer(*info_, "AICoreSpec", "vector_reg_width");
}

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slice_count, uint32_t cube_count, uint32_t vector_count) const {
    if (cube_count == 0 || vector_count == 0 || cube_count > vector_count) return slice_count;
    const uint32_t ratio = vector_count / cube_count;
    const uint32_t block_count = (slice_count + ratio - 1) / ratio;
    // 0 is the vendor's error value for more 1:2 blocks than cube cores.
    return ratio == 2 && block_count > cube_count ? 0 : block_count;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
    info_->GetLocalMemSize(static_cast<fe::LocalMemType>(type), size);
    if (type == CoreMemType::UB) size -= reserved_bytes_;
    if (type == CoreMemType::FB) size = get_platform_integer(*info_, "AICoreSpec", "fb0_size");
    if (type == CoreMemType::BT) size = get_platform_integer(*info_, "AICoreSpec", "bt_size");
}

NpuArch PlatformAscendC::GetCurNpuArch() const {
    const uint64_t architecture = get_platform_integer(*info_, "version", "NpuArch");
    return architecture == 0 ? NpuArch::DAV_RESV : static_cast<NpuArch>(architecture);
}

SocVersion PlatformAscendC::GetSocVersion() const {
    // The vendor's Ascend350 has the 950's architecture. A user's platform file may have any short name.
    if (get_platform_entry(*info_, "version", "Short_SoC_version") == "Ascend350") return SocVersion::ASCEND350;
    switch (GetCurNpuArch()) {
        case NpuArch::DAV_3510: return SocVersion::ASCEND950;
        case NpuArch::DAV_9201: return SocVersion::ASCEND960DT;
        case NpuArch::DAV_9202: return SocVersion::ASCEND960PR;
        default: return SocVersion::RESERVED_VERSION;
    }
}

}  // namespace platform_ascendc

extern "C" int32_t rtGetSocSpec(const char* section, const char* key, char* value, uint32_t capacity) {
    constexpr int32_t kInvalidParameter = 107000;
    std::string entry;
    if (!davsim::get_host_platform().GetPlatformRes(section, key, entry) || entry.size() >= capacity)
        return kInvalidParameter;
    std::memcpy(value, entry.c_str(), entry.size() + 1);
    return 0;
}
