// A case as the user wrote it, and the typed form that a Session runs.
#pragma once

#include <variant>

#include "sim/operator/operator_case.h"
#include "sim/runtime/kernel_case.h"
#include "sim/runtime/program.h"
#include "sim/session/case_file.h"

namespace davsim::session {

/// The settings that apply to every kind of target.
struct CommonSettings {
    /// The name of a SoC or the path of a platform file.
    std::optional<std::string> soc;
    /// The SoC whose identity `soc` assumes (--as).
    std::optional<std::string> identity_soc;
    /// Replaces the SoC's vector core count.
    std::optional<uint32_t> core_count;
    runtime::CaseOptions options;
};

struct Case {
    CommonSettings settings;
    std::variant<runtime::ProgramCase, runtime::KernelCase, operators::OperatorCase> target;
};

/// Validates `document` against the option table. Throws BadInput with the file and the key.
Case parse_case(const CaseDocument& document);

/// Returns the settings that `overrides` give without a case. Options of particular kinds of target are ignored.
CommonSettings parse_common_settings(const support::JsonValue& overrides);

/// Whether `test_case` is a program that ended normally without launching a kernel, so that nothing was checked.
bool is_program_without_launch(const Case& test_case, const diagnostics::Report& report);

/// Whether `test_case`, whose run gave `report`, launched a kernel and has no output or one without a reference.
/// A program checks its own results, and a launch that was aborted has none.
bool lacks_comparison(const Case& test_case, const diagnostics::Report& report);

}  // namespace davsim::session
