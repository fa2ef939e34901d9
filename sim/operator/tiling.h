// The result of an operator's tiling function, with a case's overrides.
#pragma once

#include "host_api/context.h"
#include "sim/diagnostics/report.h"
#include "sim/operator/operator_case.h"

namespace davsim::operators {

class Tiling {
public:
    /// Keeps the `recorded_fields` that are located in the tiling data of `node`.
    Tiling(const OperatorNode& node, const std::vector<TilingField>& recorded_fields);

    /// Appends a note for each of `overrides` to `notes`.
    void apply_overrides(const TilingOverrides& overrides, std::vector<std::string>& notes);
    diagnostics::TilingSummary make_summary() const;

    uint64_t key;
    uint32_t block_count;
    uint64_t workspace_bytes;
    /// The UB size for the kernel's buffers. The SIMT data cache uses the rest of UB.
    uint32_t ub_bytes;
    bool has_batch_mode;  ///< SetScheduleMode(1)
    /// Holds the buffer's full capacity, since a kernel may copy a larger struct than the host filled.
    std::vector<uint8_t> data;
    /// The data size that the host set, rounded up to whole words.
    uint64_t data_byte_count;

private:
    struct Field : TilingField {
        size_t offset;
    };

    std::string format_field_value(const Field& field) const;

    std::vector<Field> fields_;
};

}  // namespace davsim::operators
