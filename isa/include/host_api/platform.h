// The platform queries of host code. Every result comes from the platform that --soc selects. The methods are defined
// in sim/operator/get_host_platform.cpp; one that has no definition ends the run with exit status 3.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

// clang-format off
enum class NpuArch : uint32_t {
    DAV_1001 = 1001, DAV_1002 = 1002, DAV_1003 = 1003, DAV_1004 = 1004, DAV_1999 = 1999, DAV_2002 = 2002,
    DAV_2003 = 2003, DAV_2004 = 2004, DAV_2006 = 2006, DAV_2102 = 2102, DAV_2103 = 2103, DAV_2104 = 2104,
    DAV_2201 = 2201, DAV_3002 = 3002, DAV_3003 = 3003, DAV_3004 = 3004, DAV_3102 = 3102, DAV_3103 = 3103,
    DAV_3113 = 3113, DAV_3502 = 3502, DAV_3505 = 3505, DAV_3510 = 3510, DAV_3801 = 3801, DAV_5101 = 5101,
    DAV_5102 = 5102, DAV_5161 = 5161, DAV_5162 = 5162, DAV_9201 = 9201, DAV_9202 = 9202, DAV_9301 = 9301,
    DAV_RESV = 0xFFFF
};
// clang-format on

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

/// The entries of the vendor's .ini file. A default-constructed object has none.
class PlatFormInfos {
public:
    using Section = std::map<std::string, std::string>;
    using DtypeMap = std::map<std::string, std::vector<std::string>>;

    bool Init();
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
    bool GetPlatformRes(const std::string& section, Section& entries) const;
    void SetPlatformRes(const std::string& section, const Section& entries);
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
        return GetPlatformRes(section, key, value);
    }
    bool GetPlatformResWithLock(const std::string& section, Section& entries) const {
        return GetPlatformRes(section, entries);
    }
    bool GetPlatformResWithLock(std::map<std::string, Section>& all_sections) const;
    void SetPlatformResWithLock(const std::string& section, const Section& entries) {
        SetPlatformRes(section, entries);
    }

    uint32_t GetCoreNum() const { return core_count; }
    uint32_t GetCoreNumWithLock() const { return core_count; }
    uint32_t GetCoreNumByType(const std::string& core_type) const;
    void SetCoreNum(uint32_t count) { core_count = count; }
    void SetCoreNumByCoreType(const std::string& core_type);
    void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const;
    void GetLocalMemBw(const LocalMemType& type, uint64_t& bytes_per_cycle) const;

    DtypeMap GetAICoreIntrinsicDtype() const;
    DtypeMap GetVectorCoreIntrinsicDtype() const;
    DtypeMap GetFixPipeDtypeMap() const;
    void SetAICoreIntrinsicDtype(DtypeMap& types);
    void SetVectorCoreIntrinsicDtype(DtypeMap& types);
    void SetFixPipeDtypeMap(const DtypeMap& types);
    std::string SaveToBuffer() const;
    bool LoadFromBuffer(const char* buffer, size_t size);

    std::map<std::string, Section> sections;
    /// The sections of which only some entries are known. A query for any other entry is unsupported.
    std::set<std::string> partial_sections;
    uint32_t core_count = 0;
};

class OptionalInfos {
public:
    bool Init() { return true; }
    std::string GetSocVersion() const { return soc_version_; }
    void SetSocVersion(const std::string& name) { soc_version_ = name; }
    void SetSocVersionWithLock(const std::string& name) { soc_version_ = name; }
    // The graph compiler's options set these values.
    std::string GetCoreType() const;
    void SetCoreType(const std::string& core_type);
    uint32_t GetAICoreNum() const;
    void SetAICoreNum(uint32_t count);
    std::string GetL1FusionFlag() const;
    void SetL1FusionFlag(const std::string& flag);
    PlatFormInfos::DtypeMap GetFixPipeDtypeMap() const;
    void SetFixPipeDtypeMap(const PlatFormInfos::DtypeMap& types);

private:
    std::string soc_version_;
};

// The older form of the same entries. The intrinsic tables and the graph compiler's options are omitted.

enum MemoryType { DDR, HBM };
enum L2Type { Cache, Buff };

struct StrInfo {
    std::string aic_version, ccec_aic_version, ccec_aiv_version, is_support_ai_cpu_compiler, short_soc_version;
};

struct SoCInfo {
    uint32_t ai_core_cnt, vector_core_cnt, ai_cpu_cnt, l2PageNum, task_num;
    uint64_t memory_size, l2_size;
    int32_t arch_type, chip_type;
    MemoryType memory_type;
    L2Type l2_type;
};

struct VectorCoreSpec {
    double vec_freq;
    uint64_t vec_calc_size, smask_buffer, ub_size, ubblock_size, ubbank_size, ubbank_num, ubburst_in_one_block,
        ubbank_group_num;
};

struct AiCoreSpec {
    double cube_freq;
    uint64_t cube_m_size, cube_n_size, cube_k_size, l0_a_size, l0_b_size, l0_c_size, l1_size;
    uint64_t vec_calc_size, smask_buffer, ub_size, ubblock_size, ubbank_size, ubbank_num, ubburst_in_one_block,
        ubbank_group_num;
    uint8_t sparsity;
};

struct VectorCoreMemoryRates {
    double ddr_rate, ddr_read_rate, ddr_write_rate, l2_rate, l2_read_rate, l2_write_rate, ub_to_l2_rate, ub_to_ddr_rate;
};

struct AiCoreMemoryRates : VectorCoreMemoryRates {
    double l1_to_l0_a_rate, l1_to_l0_b_rate, l1_to_ub_rate, l0_c_to_ub_rate, ub_to_l1_rate;
};

struct PlatformInfo {
    StrInfo str_info;
    SoCInfo soc_info{};
    AiCoreSpec ai_core_spec{};
    AiCoreMemoryRates ai_core_memory_rates{};
    VectorCoreSpec vector_core_spec{};
    VectorCoreMemoryRates vector_core_memory_rates{};
};

struct OptionalInfo {
    std::string soc_version;
};

/// Each method returns 0 on success. A query for a SoC other than the selected one is unsupported.
class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance();
    static PlatformInfoManager& GeInstance() { return Instance(); }

    // The platform is loaded before host code runs.
    uint32_t InitializePlatformInfo() { return 0; }
    uint32_t Finalize() { return 0; }
    uint32_t InitializePlatformInfo(const std::string& soc);
    uint32_t InitRuntimePlatformInfos(const std::string& soc) { return InitializePlatformInfo(soc); }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& options) const;
    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& info, OptionalInfos& options) const;
    uint32_t GetPlatformInfo(const std::string& soc, PlatformInfo& info, OptionalInfo& options) const;
    uint32_t GetPlatformInfos(const std::string& soc, PlatFormInfos& info, OptionalInfos& options) const;
    uint32_t GetPlatformInstanceByDevice(uint32_t device, PlatFormInfos& info) const;
    uint32_t GetRuntimePlatformInfosByDevice(uint32_t device, PlatFormInfos& info, bool /*deep_copy*/ = false) const {
        return GetPlatformInstanceByDevice(device, info);
    }

    void SetOptionalCompilationInfo(OptionalInfo& options);
    void SetOptionalCompilationInfo(OptionalInfos& options);
    uint32_t UpdatePlatformInfos(PlatFormInfos& info);
    uint32_t UpdatePlatformInfos(const std::string& soc, PlatFormInfos& info);
    uint32_t UpdateRuntimePlatformInfosByDevice(uint32_t device, PlatFormInfos& info);
};

}  // namespace fe

namespace davsim {
fe::PlatFormInfos& get_host_platform();
}

/// Copies the entry `key` of `section` to `value`, with a terminator. Returns 0 on success.
extern "C" int32_t rtGetSocSpec(const char* section, const char* key, char* value, uint32_t capacity);

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

// clang-format off
/// The vendor's values, including ASCEND910_55, which equals ASCEND960DT. MC62CM12A and MC32DM11A are names from
/// earlier releases.
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950, ASCEND960DT,
    ASCEND960PR, AS31XM1, ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A,
    HI3796CV300CS, HI3796CV300ES, MC61AM21A, MC62, MC62CM12A = MC62, SD3403, KIRINX90, KIRIN9030, ASCEND5162, KIRIN9050,
    KIRINDEV0001, KIRINDEV0002, KIRINDEV0003, ASCEND350, KIRIN9020, MC32DM11A, RESERVED_VERSION = 99999
};
// clang-format on

class PlatformAscendC {
public:
    static constexpr uint32_t kSystemWorkspaceBytes = 16 * 1024 * 1024;

    explicit PlatformAscendC(fe::PlatFormInfos* info) : info_(info != nullptr ? info : &davsim::get_host_platform()) {}

    uint32_t GetCoreNum() const { return info_->GetCoreNum(); }
    uint32_t GetCoreNumAiv() const { return info_->GetCoreNumByType("VectorCore"); }
#if defined(ASCEND_OP_COMPATIBILITY_MODE) && ASCEND_OP_COMPATIBILITY_MODE == 1
    uint32_t GetCoreNumAic() const { return info_->GetCoreNumByType("AiCore") / 2; }
#else
    uint32_t GetCoreNumAic() const { return info_->GetCoreNumByType("AiCore"); }
#endif
    /// Only the 310P has vector cores of this kind.
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t GetVecRegLen() const;
    uint32_t GetLibApiWorkSpaceSize() const { return kSystemWorkspaceBytes; }
    // The vendor's error value: only the 910B has these workspaces.
    uint32_t GetResCubeGroupWorkSpaceSize() const { return UINT32_MAX; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return UINT32_MAX; }
    uint32_t CalcTschNumBlocks(uint32_t slice_count, uint32_t cube_count, uint32_t vector_count) const;
    uint32_t CalcTschBlockDim(uint32_t slice_count, uint32_t cube_count, uint32_t vector_count) const {
        return CalcTschNumBlocks(slice_count, cube_count, vector_count);
    }
    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const;
    void GetCoreMemBw(const CoreMemType& type, uint64_t& bytes_per_cycle) const {
        info_->GetLocalMemBw(static_cast<fe::LocalMemType>(type), bytes_per_cycle);
    }
    void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192U << static_cast<unsigned>(size); }
    NpuArch GetCurNpuArch() const;
    SocVersion GetSocVersion() const;

private:
    const fe::PlatFormInfos* info_;
    uint32_t reserved_bytes_ = 0;
};

class PlatformAscendCManager {
public:
    /// Returns the platform that --soc selects, regardless of `soc`.
    static PlatformAscendC* GetInstance(const char* /*soc*/ = nullptr) {
        static PlatformAscendC platform(&davsim::get_host_platform());
        return &platform;
    }
};

}  // namespace platform_ascendc
